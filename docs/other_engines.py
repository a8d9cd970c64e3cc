"""Checks that pyarrow and Spark get the report's three tables from a study's own Parquet files.

    python other_engines.py REJUDGE STUDY

It needs pyarrow, pyspark and Java. Spark runs in local mode, on loopback.
"""
import collections
import json
import os
import re
import subprocess
import sys

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

program, study = sys.argv[1:]


def rejudge(*arguments):
    return subprocess.run([program, "query", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def ours(name, *columns):
    rows = json.loads(rejudge(name, study, "--format", "json"))
    return sorted((os.path.realpath(row["run"]), *(row[c] for c in columns)) for row in rows)


# A run may hold derived files of other options too, so rejudge says which are current.
views = rejudge("--views", study)
files = {kind: sorted(set(re.findall(rf"'([^']*/derived/{kind}-[^']*\.parquet)'", views))) for kind in ("facts", "verdicts")}


def run_of(path):
    return os.path.realpath(os.path.dirname(os.path.dirname(path)))


def by_pyarrow():
    replies, faults, errors = collections.Counter(), collections.Counter(), []

    def class_of(status):
        return "noReply" if status is None else f"{status // 100}xx"

    for path in files["facts"]:
        rows = pq.read_table(path, columns=["operation", "status"]).to_pylist()
        replies.update((run_of(path), class_of(row["status"])) for row in rows)
        failing = [row for row in rows if row["operation"] is not None and class_of(row["status"]) == "5xx"]
        errors.append((run_of(path), len({r["operation"] for r in failing if r["status"] == 500}), len({r["operation"] for r in failing})))
    for path in files["verdicts"]:
        rows = pq.read_table(path).to_pylist()
        faults.update((run_of(path), row["id"], class_of(row["status"])) for row in rows if row["reason"] is None)
    return [[(*key, n) for key, n in table.items()] for table in (replies, faults)] + [errors]


def by_spark():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1").getOrCreate()
    for kind, paths in files.items():
        spark.read.parquet(*paths).selectExpr(
            "url_decode(regexp_replace(_metadata.file_path, '^file:', '')) AS file",
            "coalesce(concat(status div 100, 'xx'), 'noReply') AS class",
            "*",
        ).createOrReplaceTempView(kind)
    tables = [
        [(run_of(row[0]), *row[1:]) for row in spark.sql(sql).collect()]
        for sql in (
            "SELECT file, class, count(*) FROM facts GROUP BY ALL",
            "SELECT file, id, class, count(*) FROM verdicts WHERE reason IS NULL GROUP BY ALL",
            "SELECT file, count(DISTINCT if(status = 500, operation, NULL)), count(DISTINCT if(class = '5xx', operation, NULL)) FROM facts GROUP BY file",
        )
    ]
    spark.stop()
    return tables


expected = {
    "replies.byClass": ours("replies-by-class", "status_class", "attempts"),
    "faultsByStatus": ours("faults-by-status", "id", "status_class", "faults"),
    "serverErrors": ours("server-errors", "operations_answering_500", "operations_answering_any_5xx"),
}
agree = True
for engine, tables in (("pyarrow", by_pyarrow()), ("Spark", by_spark())):
    for (name, want), got in zip(expected.items(), tables):
        same = sorted(got) == want
        agree = agree and same
        print(f"{engine}: {name}, {len(want)} rows: {'the same' if same else 'DIFFERENT'}")
sys.exit(0 if agree else 1)
