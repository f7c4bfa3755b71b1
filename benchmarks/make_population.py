"""Write a simulated population to a file.

python -m benchmarks.make_population 1000000 people.csv [--seed 0] [--truth] [--labs labs.parquet]
"""

import argparse
from pathlib import Path

from core.data.exporting import write_table
from core.demo.population import long_labs, people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", type=int)
    parser.add_argument("out", type=Path, help=".parquet or .csv")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--truth", action="store_true", help="keep the true_* columns")
    parser.add_argument("--labs", type=Path, help="also write the lab results in long format")
    args = parser.parse_args()
    table = people(args.rows, args.seed)
    if args.labs:
        write_table(long_labs(table, args.seed), args.labs)
    write_table(table if args.truth else table.drop(columns=["true_diabetes", "true_aki"]), args.out)


if __name__ == "__main__":
    main()
