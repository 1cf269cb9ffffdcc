"""Records what Spark answers for the golden cases, so that the tests need no Spark.

Usage: python3 golden/spark/record.py   (needs pyspark 3.5 and Java 17)

For each case with a `spark/script.sql`, it writes the rows of each output view. For each case of
functions, it also runs the transform's own formula text and writes `formulas.csv`.
"""

import csv
import json
import os
import re
import time
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

GOLDEN = Path(__file__).resolve().parent.parent
# The evaluator's clock when none is given.
CLOCK = {"current_date()": "date'2025-06-18'", "current_timestamp()": "timestamp'2025-06-18 12:00:00'"}
TYPES = {"TEXT": "string", "BOOLEAN": "boolean", "DATE_ONLY": "date", "DATETIME": "timestamp"}


def start() -> SparkSession:
    os.environ.update(TZ="UTC", SPARK_LOCAL_IP="127.0.0.1")
    time.tzset()
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.ansi.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
    }
    builder = SparkSession.Builder().master("local[1]")
    for key, value in settings.items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def load_tables(spark: SparkSession) -> None:
    for name, types in json.loads((GOLDEN / "spark/types.json").read_text()).items():
        rows = spark.read.csv(str(GOLDEN / f"data/{name}.csv"), header=True, escape='"')
        rows.selectExpr(*(f"cast({column} as {to}) as {column}" for column, to in types.items())).createTempView(name)


def with_clock(sql: str) -> str:
    for call, value in CLOCK.items():
        sql = sql.replace(call, value)
    return sql


def cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat() + "Z"
    if isinstance(value, Decimal):
        return format(value, "f")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def save(rows: DataFrame, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows.columns)
        writer.writerows(sorted([cell(value) for value in row] for row in rows.collect()))


def record_script(spark: SparkSession, script: Path) -> None:
    sql = with_clock(script.read_text(encoding="utf-8"))
    for statement in filter(str.strip, sql.split(";\n")):
        spark.sql(statement)
    for target in re.findall(r"view `(\w+__dll)` as", sql):
        save(spark.table(target), script.with_name(f"{target}.csv"))


def in_spark(formula: str) -> str:
    """A transform differs from Spark in how it quotes columns, and in the order of a trim's arguments."""
    quoted = re.sub(r"""('(?:\\.|[^'\\])*')|"([^"]*)\"""", lambda found: found[1] or f"`{found[2]}`", formula)
    trimmed = re.sub(r"\bltrim\(rtrim\((`\w+`), ('\w+')\), \2\)", r"ltrim(\2, rtrim(\2, \1))", quoted)
    return with_clock(trimmed)


def record_formulas(spark: SparkSession, transform: Path) -> None:
    """The transform must be one chain: a load, formulas and an output."""
    nodes: list[dict[str, Any]] = [node["parameters"] for node in json.loads(transform.read_text())["nodes"].values()]
    rows = spark.table(nodes[0]["dataset"]["name"])
    for field in (field for node in nodes[1:-1] for field in node["fields"]):
        declared = TYPES.get(field["type"]) or f"decimal(38, {field['scale']})"
        rows = rows.selectExpr("*", f"cast({in_spark(field['formulaExpression'])}\n as {declared}) as `{field['name']}`")
    mappings = (f"`{one['sourceField']}` as {one['targetField']}" for one in nodes[-1]["fieldsMappings"])
    save(rows.selectExpr(*mappings), transform.with_name("spark") / "formulas.csv")


def main() -> None:
    root = start()
    for script in sorted(GOLDEN.glob("*/spark/script.sql")):
        case = script.parent.parent
        print(case.name, flush=True)
        for stale in script.parent.glob("*.csv"):
            stale.unlink()
        spark = root.newSession()
        load_tables(spark)
        record_script(spark, script)
        if "-functions" in case.name:
            record_formulas(spark, case / ("expected.json" if case.name.startswith("dpe-") else "input.json"))


if __name__ == "__main__":
    main()
