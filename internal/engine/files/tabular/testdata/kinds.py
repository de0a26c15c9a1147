# Writes kinds.parquet and durations.parquet with pyarrow, so that the reader is tested on another library's output.
import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

at = dt.datetime(2024, 2, 29, 20, 0, 0, 123456)
pq.write_table(pa.table({
    "small": pa.array([-3, None], pa.int8()),
    "unsigned": pa.array([4294967295, 0], pa.uint32()),
    "big": [9007199254740993, -2**63],
    "single": pa.array([0.1, float("nan")], pa.float32()),
    "double": [0.30000000000000004, float("-inf")],
    "price": pa.array([Decimal("-0.05"), Decimal("1234.50")], pa.decimal128(20, 2)),
    "flag": [True, False],
    "code": [" 007", ""],
    "written": ["31/01/2024", "n/a"],
    "day": [dt.date(1969, 12, 31), None],
    "clock": [dt.time(9, 30), None],
    "naive": [at, None],
    "zoned": [at.replace(tzinfo=dt.timezone(dt.timedelta(hours=9))), None],
    "uuid": pa.array([uuid.UUID(int=255).bytes, None], pa.uuid()),
    "lists": [[[1, None], [], None], []],
    "struct": [{"on": dt.date(2024, 1, 2), "tags": ["a\"b"]}, None],
    "map": pa.array([[("k", 1.5), ("l", None)], []], pa.map_(pa.string(), pa.float64())),
}), "kinds.parquet", compression="zstd", row_group_size=1, store_schema=False, write_statistics=False)

pq.write_table(pa.table({
    "n": [1],
    "wait": pa.array([90], pa.duration("s")),
    "lap": pa.array([1500], pa.duration("ms")),
}), "durations.parquet", write_statistics=False)
