"""The first look at a file, and a move of the threshold, beside explainerdashboard."""

import json
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.comparisons import Ratio
from benchmarks.measuring import LONG_MS, Bench
from benchmarks.peers import peer_command, run_peer
from benchmarks.tables import ROWS, population
from tests.browser.dashboard import Dashboard, chromium
from tests.support import free_port, serving, wait_for

PEER = "explainerdashboard"
MOVES = 30
# From the pointer's event until the browser has painted the frame that holds the new sentence.
WATCH = """() => {
    window.delays = [];
    let moved;
    document.addEventListener("pointermove", () => (moved = performance.now()), true);
    new MutationObserver(() => {
        const start = moved;
        requestAnimationFrame(() => setTimeout(() => delays.push((performance.now() - start) / 1000)));
    }).observe(document.getElementById("threshold-sentence"), {characterData: true, subtree: true});
}"""


def drag(board: Dashboard) -> float:
    page = board.page
    page.get_by_role("slider").hover()
    (thumb,) = board.boxes("[role=slider]")
    page.mouse.down()
    page.wait_for_timeout(1_000)
    page.evaluate(WATCH)
    for step in range(1, MOVES + 1):
        page.mouse.move(thumb["x"] + 10 + 4 * step, thumb["y"] + 5)
        page.wait_for_timeout(150)
    page.mouse.up()
    return median(page.evaluate("delays"))


def threshold(bench: Bench) -> Iterator[Ratio]:
    """Ours runs until the page is painted. The peer's stops before anything is sent or drawn."""
    bench.add(population(ROWS))
    bench.run("train s")
    with bench.serving() as address, chromium() as program:
        board = Dashboard(program)
        board.page.goto(f"{address}/threshold")
        for last in (".quarters .scatterlayer path", ".gauge[data-known]", ".rival table"):
            board.page.locator(last).first.wait_for(state="attached")
        board.settle()
        answers = [request.response() for request in board.requests if "_dash-update" in request.url]
        loaded = sum(len(answer.body()) for answer in answers if answer and answer.status == 200)
        move = drag(board)
    peer = json.loads(run_peer("explainer", bench.folder / "people.csv"))
    sizes = f"{loaded / 1e6:.2f} MB once, against {peer['bytes'] / 1e6:.0f} MB a move"
    yield Ratio("Move the threshold", move, PEER, peer["seconds"], 20, sizes)


def first_look(bench: Bench) -> Iterator[Ratio]:
    """Ours starts the server, uploads the file and trains. The peer has its libraries and a trained model."""
    bench.add(population(2_000))
    population(ROWS).to_csv(file := bench.folder / "large.csv", index=False)
    with chromium() as program:

        def ours(workspace: str, name: str) -> float:
            board, start = Dashboard(program), time.perf_counter()
            with bench.serving(workspace) as address:
                board.page.goto(address)
                board.upload(bench.folder / name)
                board.page.get_by_label("The column that says").select_option("outcome")
                board.page.locator("#import-open:enabled").click()
                board.ready()
                duration = time.perf_counter() - start
                board.close()
            return duration

        ours("warm-up", "people.csv")
        own = median(ours(f"run-{k}", file.name) for k in range(3))

        log, page = bench.folder / "peer.log", program.new_page()
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        with serving(peer_command("explainer", file, free_port()), log) as address:
            start = time.perf_counter()
            wait_for(lambda: "Serving on" in log.read_text(), LONG_MS / 1000)
            page.goto(address, timeout=LONG_MS)
            page.locator(".barlayer .point").first.wait_for(state="attached", timeout=LONG_MS)
            theirs = time.perf_counter() - start
    yield Ratio("From a file to a usable dashboard", own, PEER, theirs, 15)
