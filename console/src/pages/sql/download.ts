/** A result as a file for a spreadsheet, in which no name or value can be a formula. */
import { strToU8, zipSync } from "fflate";
import { isNumeric, Result, text, Value } from "../../api/values";

const CELL_LENGTH_MAX = 32767;
/** A spreadsheet keeps this many digits of a number. */
const DIGITS_MAX = 15;
const OFFICE = "http://schemas.openxmlformats.org";
const SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

type Encode = (value: Value, isNumber: boolean) => string;

function encodeRows(result: Result, encode: Encode): string[][] {
  const numeric = result.columns.map(isNumeric);
  const isNumber = (value: Value, at: number) => numeric[at]! && Number.isFinite(Number(value));
  const rows = result.rows.map((row) => row.map((value, at) => encode(value, isNumber(value, at))));
  return [result.columns.map(({ name }) => encode(name, false)), ...rows];
}

function csvField(value: Value, isNumber: boolean): string {
  if (value === null || isNumber) return text(value);
  const mark = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text(value)) ? "'" : "";
  return `"${mark}${text(value).replaceAll('"', '""')}"`;
}

/** The byte order mark tells Excel that it is UTF-8. */
export function toCsv(result: Result): Blob {
  const lines = encodeRows(result, csvField).map((fields) => `${fields.join(",")}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

/** What XML cannot hold is written _xHHHH_, so an underscore that starts such text is too. */
function xmlText(value: string): string {
  const code = (character: string) => character.charCodeAt(0);
  return value
    .replace(
      /_(?=x[\da-f]{4}_)|[^\t\n\r -\ufffd]/gi,
      (found) => `_x${code(found).toString(16).padStart(4, "0")}_`,
    )
    .replace(/[&<>\r]/g, (found) => `&#${code(found)};`);
}

function sheetCell(value: Value, isNumber: boolean): string {
  const whole = text(value);
  if (value === null) return "<c/>";
  if (typeof value === "boolean") return `<c t="b"><v>${Number(value)}</v></c>`;
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  if (isNumber && (isFraction || whole.replace(/\D/g, "").length <= DIGITS_MAX))
    return `<c><v>${whole}</v></c>`;
  if (whole.length > CELL_LENGTH_MAX) {
    throw new Error(
      `a workbook's cell holds at most ${CELL_LENGTH_MAX} characters; download CSV instead`,
    );
  }
  return `<c t="inlineStr"><is><t xml:space="preserve">${xmlText(whole)}</t></is></c>`;
}

function relationship(type: string, target: string): string {
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships"><Relationship Id="r1"
    Type="${OFFICE}/officeDocument/2006/relationships/${type}" Target="${target}"/></Relationships>`;
}

export function toWorkbook(result: Result): Blob {
  const rows = encodeRows(result, sheetCell).map((cells) => `<row>${cells.join("")}</row>`);
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${OFFICE}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/xl/workbook.xml" ContentType="${SHEET_TYPE}.sheet.main+xml"/>
      <Override PartName="/xl/sheet.xml" ContentType="${SHEET_TYPE}.worksheet+xml"/></Types>`,
    "_rels/.rels": relationship("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": relationship("worksheet", "sheet.xml"),
    "xl/workbook.xml": `<workbook xmlns="${OFFICE}/spreadsheetml/2006/main"
      xmlns:r="${OFFICE}/officeDocument/2006/relationships">
      <sheets><sheet name="Result" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/sheet.xml": `<worksheet xmlns="${OFFICE}/spreadsheetml/2006/main"><sheetData>${rows.join("")}</sheetData></worksheet>`,
  };
  const files = Object.fromEntries(
    Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]),
  );
  return new Blob([zipSync(files) as Uint8Array<ArrayBuffer>], { type: `${SHEET_TYPE}.sheet` });
}

export function save(name: string, contents: Blob): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(contents);
  link.click();
  URL.revokeObjectURL(link.href);
}
