"""Parquet, through pyarrow."""

from aro.extras import require
from aro.files.formats import Format

require("pyarrow.parquet", "parquet", "Parquet")

from aro.files.formats.parquet import reader, writer  # noqa: E402

PARQUET = Format(load=reader.load, save=writer.save)
