"""A small stand-in for Dash's renderer. It makes the requests that a page would, with no browser."""

import json

CALLBACKS = "/_dash-update-component"
MOST_ROUNDS = 30


def key_of(component_id):
    return (
        component_id
        if isinstance(component_id, str)
        else json.dumps(component_id, sort_keys=True, separators=(",", ":"))
    )


def outputs_of(callback):
    if callback.get("no_output"):
        return []
    parts = (
        part.rpartition(".") for part in callback["output"].removeprefix("..").removesuffix("..").split("...")
    )
    return [{"id": name.replace("\\.", "."), "property": prop} for name, _, prop in parts]


class Client:
    """`get` gives a path's JSON, and `post` the answers to several bodies, or None for one with no update."""

    def __init__(self, get, post):
        self.post, self.shell = post, get("/_dash-layout")
        self.callbacks = [c for c in get("/_dash-dependencies") if not c["clientside_function"]]
        self.reads, self.writes = (
            [{f"{d['id']}.{d['property']}" for d in part(callback)} for callback in self.callbacks]
            for part in (lambda callback: callback["inputs"], outputs_of)
        )
        self.props, self.inside = {}, {}

    def open(self, path, search=""):
        self.props, self.inside = {}, {}
        new = self._mount(self.shell)
        self.props["url"] |= {"pathname": path, "search": search}
        self._settle(set(), new)

    def set(self, component_id, **props):
        self.props[component_id] |= props
        self._settle({f"{component_id}.{prop}" for prop in props}, set())

    def value(self, component_id, prop="children"):
        return self.props[component_id].get(prop)

    def having(self, kind):
        """The ids of the components of one pattern's type."""
        return [
            found
            for key in self.props
            if key.startswith("{") and (found := json.loads(key)).get("type") == kind
        ]

    def bodies(self, callback):
        """One for each way in which the page has all that the callback reads and writes."""
        wild = [json.loads(d["id"]) for d in callback["inputs"] if '["MATCH"]' in d["id"]]
        for match in self.having(wild[0]["type"]) if wild else [{}]:
            body = {"output": callback["output"]}
            for part, wanted in (
                ("inputs", callback["inputs"]),
                ("state", callback["state"]),
                ("outputs", outputs_of(callback)),
            ):
                body[part] = [self._resolve(dependency, match, part != "outputs") for dependency in wanted]
            if not any(None in body[part] for part in ("inputs", "state", "outputs")):
                if not callback["output"].startswith("..") and body["outputs"]:
                    (body["outputs"],) = body["outputs"]
                yield body

    def apply(self, answer):
        """Gives the properties that changed, and the components that appeared."""
        changed, new = set(), set()
        for part in ("response", "sideUpdate"):
            for key, props in (answer or {}).get(part, {}).items():
                for prop, value in props.items() if key in self.props else ():
                    self.props[key][prop] = value
                    changed.add(f"{key}.{prop}")
                    if prop == "children":
                        for gone in self.inside.pop(key, ()):
                            self.props.pop(gone, None)
                        new |= self.inside.setdefault(key, self._mount(value))
        if "threshold-ladder" in new:  # as assets/slider.js does
            ladder = self.value("threshold-ladder", "data")
            self.props["threshold-settled"]["data"] = ladder["stops"][ladder["start"]]["at"]
            changed.add("threshold-settled.data")
        return changed, new

    def _resolve(self, dependency, match, with_value):
        def one(component_id):
            found = {"id": component_id, "property": dependency["property"]}
            props = self.props.get(key_of(component_id), {})
            return found | {"value": props.get(dependency["property"])} if with_value else found

        if not dependency["id"].startswith("{"):
            return (
                one(dependency["id"])
                if dependency["id"] in self.props or dependency.get("allow_optional")
                else None
            )
        pattern = {k: match[k] if v == ["MATCH"] else v for k, v in json.loads(dependency["id"]).items()}
        found = [
            own
            for own in self.having(pattern["type"])
            if all(v in (["ALL"], own.get(k)) for k, v in pattern.items())
        ]
        return list(map(one, found)) if ["ALL"] in pattern.values() else next(map(one, found), None)

    def _mount(self, value):
        found = set()
        if isinstance(value, dict) and {"namespace", "props"} <= set(value):
            if "id" in value["props"]:
                self.props[key := key_of(value["props"]["id"])] = dict(value["props"])
                found.add(key)
            value = [value["props"].get("children")]
        for part in value if isinstance(value, list) else ():
            found |= self._mount(part)
        return found

    def _settle(self, changed, new):
        waiting = {}
        for turn in range(MOST_ROUNDS):
            for k, (reads, writes) in enumerate(zip(self.reads, self.writes, strict=True)):
                causes, starts = changed & reads, new and not self.callbacks[k]["prevent_initial_call"]
                appeared = starts and any(name.rpartition(".")[0] in new for name in reads | writes)
                if appeared or causes - (writes if turn else set()):
                    waiting[k] = waiting.get(k, set()) | causes
            fed = {k for k in waiting for j in waiting if j != k and self.writes[j] & self.reads[k]}
            ready = [k for k in waiting if k not in fed] or list(waiting)
            if not ready:
                return
            bodies = [
                body | {"changedPropIds": sorted(waiting[k])}
                for k in ready
                for body in self.bodies(self.callbacks[k])
            ]
            waiting = {k: causes for k, causes in waiting.items() if k not in ready}
            changed, new = set(), set()
            for more, appeared in map(self.apply, self.post(bodies)):
                changed, new = changed | more, new | appeared
        raise AssertionError("the page never came to rest")
