"""Runs Spark SQL for harness/peer.py, and spells the values as Bergy's JSON does.

usage: spark_peer.py SETTINGS-AS-JSON
"""

import datetime
import json
import math
import os
import sys
import traceback
from decimal import Decimal

from pyspark.sql import SparkSession, types


def spell(kind, value):
    if value is None:
        return None
    match kind:
        case types.StructType():
            return {field.name: spell(field.dataType, value[field.name]) for field in kind}
        case types.ArrayType():
            return [spell(kind.elementType, item) for item in value]
        case types.MapType():
            return {spell(kind.keyType, k): spell(kind.valueType, v) for k, v in value.items()}
        case types.TimestampType():
            return value.astimezone(datetime.UTC).isoformat(timespec="microseconds")
        case types.TimestampNTZType():
            return value.isoformat(timespec="microseconds")
        case types.DateType():
            return value.isoformat()
        case types.BinaryType():
            return value.hex()
        case types.FloatType() | types.DoubleType() if not math.isfinite(value):
            return json.dumps(value)
    return f"{value:f}" if isinstance(value, Decimal) else value


def run(session, statements):
    rows = []
    for statement in statements:
        frame = session.sql(statement)
        rows = [spell(frame.schema, row) for row in frame.collect()]
    return rows


def main():
    # Whatever Spark prints goes to the log, and not among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            session = spark.newSession()
            for key, value in request["settings"].items():
                session.conf.set(key, value)
            # Iceberg looks its catalogs up in the active session.
            spark._jvm.SparkSession.setActiveSession(session._jsparkSession)
            reply = {"result": run(session, request["statements"])}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)
    spark.stop()


if __name__ == "__main__":
    main()
