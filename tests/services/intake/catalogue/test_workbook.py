import io
import zipfile
from datetime import date, datetime

import pytest
import xlwt

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.formats import workbook


def test_cells_keep_their_meaning_below_a_title(read, xlsx):
    rows = [
        ["Spring list"],
        [],
        ["ID", "Name", "Price", "Added", "Size", "EAN", "New", "Weight"],
        ["00123", 1984, 1.299, date(2024, 2, 1), 38.5, 4006381333931, True, 0.1 + 0.2],
        [124, "Mug", "12,50 €", datetime(2024, 2, 1, 9, 30), "XL", None, False, "#N/A"],
        ["Total", None, 13.799],
    ]
    result = read(xlsx(Sheet=rows), "shop.xlsx")
    assert list(result.items) == ["00123", "124"]
    assert result.column("title") == ["1984", "Mug"]
    assert result.column("price") == [1.299, 12.5]
    assert result.column("added") == ["2024-02-01", "2024-02-01T09:30:00"]
    assert result.column("size") == ["38.5", "XL"]
    assert result.column("ean") == ["4006381333931", None]
    assert result.column("new") == [True, False]
    assert result.column("weight") == [0.3, None]
    assert result.entries[0].origin == "shop.xlsx, row 4"


def test_sheets_of_products_are_read_and_others_named(read, xlsx):
    header = ["id", "title"]
    content = xlsx(
        Notes=[["Ask Kim"], ["first"]],
        Men=[header, [1, "Hat"]],
        Women=[[*header, "colour"], [2, "Cap", "red"], [1, "Bag"]],
        Hidden=[header, [3, "Old"]],
    )
    result = read(content, "shop.xlsx")
    assert list(result.items) == ["1", "2"]
    assert 'sheets read: "Men", "Women"' in result.notices[1]
    assert result.notices[1].endswith('"Notes", "Hidden"')
    [clash] = result.unreadable
    assert 'row 3 of the sheet "Women": the id "1" is already used by row 2 of the sheet "Men"' in clash


@pytest.mark.parametrize("name", ["shop.xls", "misnamed.xlsx"])
def test_old_excel_format(read, name):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for row, cells in enumerate([["id", "price"], ["007", 2.5], [8, 3]]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(buffer := io.BytesIO())
    assert read(buffer.getvalue(), name).items == {"007": {"price": 2.5}, "8": {"price": 3}}


def test_open_document_format(read):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="2.5"/>'
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>" for row in (text("id") + text("price"), text("007") + number)
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Sheet">{rows}</table:table>')
    assert read(buffer.getvalue(), "shop.ods").items == {"007": {"price": 2.5}}


@pytest.mark.parametrize(("limit", "cause"), [("LARGEST_BYTES", "may unpack to"), ("MOST_CELLS", "may span up to")])
def test_workbook_past_a_limit_is_refused(read, xlsx, monkeypatch, limit, cause):
    content = xlsx(Sheet=[["id", "title"], *[[1, "Mug"]] * 500])
    monkeypatch.setattr(workbook, limit, {"LARGEST_BYTES": len(content), "MOST_CELLS": 1000}[limit])
    with pytest.raises(InvalidArgumentError, match=cause):
        read(content, "shop.xlsx")


@pytest.mark.parametrize("length", [0, 10, 2000])
def test_damaged_workbook_is_refused(read, xlsx, length):
    with pytest.raises(InvalidArgumentError, match="cannot be read as a workbook"):
        read(xlsx(Sheet=[["id"], [1]])[:length], "shop.xlsx")
