"""Excel workbooks (ECMA-376). The usual libraries round floats to 16 digits, and read without bounds."""

from aro.files.formats import Format
from aro.files.formats.xlsx import reader, writer

XLSX = Format(load=reader.load, save=writer.save, holds_several=True)
