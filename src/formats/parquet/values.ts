import { DuckDBTypeId as Id, type DuckDBType } from "@duckdb/node-api";
import { FileError } from "../../contract/errors.js";
import { literal } from "../../engine/quoting.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression } from "../../sql/expression.js";
import { onlyIf, share } from "../../sql/fragments.js";
import { isArray, listTypeOf } from "../../sql/values/types.js";
import { asJson, joinList } from "../../sql/values/writing.js";
import { typedValue, type SourceColumn, type TypedValue } from "../relation/columns.js";
import type { Meaning, Schema } from "./schema.js";
import { int96Value, timeOfDayValue, timestampValue } from "./times.js";

const NOT_UTF8 = "The text {value} is not UTF-8. If it is binary data, leave out formatSettings.binaryAsString.";

const STORED_AS: Partial<Record<Meaning["is"], Id[]>> = {
  timestamp: [Id.INTEGER, Id.BIGINT],
  time: [Id.INTEGER, Id.BIGINT],
  int96: [Id.INTERVAL],
  text: [Id.VARCHAR, Id.BLOB],
  json: [Id.VARCHAR, Id.BLOB],
  bytes: [Id.BLOB],
  uuid: [Id.BLOB],
  "wide decimal": [Id.BLOB],
};

/** The columns of a file with this schema, given the types in which DuckDB reads them. May throw `FileError`. */
export function columnsOf({ names, meanings, wrapsCollections }: Schema, types: readonly DuckDBType[]): SourceColumn[] {
  const walk = { leaves: meanings.values(), wrapsCollections };
  return names.map((name, index) => ({ name, ...valueOf(`c${index}`, types[index]!, walk, 0) }));
}

interface Walk extends Pick<Schema, "wrapsCollections"> {
  leaves: Iterator<Meaning, undefined>;
}

function valueOf(x: string, type: DuckDBType, walk: Walk, depth: number): TypedValue {
  const item = `_item${depth}`;
  const inner = (sql: string, innerType: DuckDBType): TypedValue => valueOf(sql, innerType, walk, depth + 1);
  const orNull = ({ json }: TypedValue): string => `coalesce(${json}, 'null')`;
  const enclose = (...parts: string[]): string => onlyIf(`${x} IS NOT NULL`, `concat(${parts.join(", ")})`);
  const each = (list: string, sql: string): string => `list_transform(${list}, lambda ${item}: ${sql})`;

  if (type.typeId === Id.STRUCT) {
    const first = type.entryTypes[0]!;
    if (walk.wrapsCollections && (first.typeId === Id.LIST || first.typeId === Id.MAP))
      return inner(`struct_extract_at(${x}, 1)`, first);
    const members = type.entryNames.map((name, index) => {
      const member = inner(`struct_extract_at(${x}, ${index + 1})`, type.entryTypes[index]!);
      return `${literal(`${index ? "," : ""}${JSON.stringify(name)}:`)}, ${orNull(member)}`;
    });
    return typedValue(enclose("'{'", ...members, "'}'"), "json");
  }
  if (type.typeId === Id.MAP) {
    const key = orNull(inner(`${item}['key']`, type.keyType));
    const name = share([key], (k) => `CASE WHEN starts_with(${k}, '"') THEN ${k} ELSE ${asJson(k, "string")} END`);
    const member = `concat(${name}, ':', ${orNull(inner(`${item}['value']`, type.valueType))})`;
    return typedValue(enclose("'{'", joinList(each(`map_entries(${x})`, member), "','"), "'}'"), "json");
  }
  if (type.typeId !== Id.LIST) return leafValue(x, type, walk.leaves.next().value);

  const element = inner(item, type.valueType);
  const json = enclose("'['", joinList(each(x, orNull(element)), "','"), "']'");
  const { sql, type: elementType, failures } = element.value;
  const arrayType = listTypeOf(elementType);
  if (!isArray(arrayType)) return typedValue(json, "json");
  if (failures.length > 0) return { json, value: convert(plain(json, "json"), arrayType) };
  return { json, value: plain(sql === item ? x : each(x, sql), arrayType) };
}

function leafValue(x: string, type: DuckDBType, meaning: Meaning | undefined): TypedValue {
  if (!meaning || STORED_AS[meaning.is]?.includes(type.typeId) === false)
    throw new FileError("The Parquet file is damaged: a field is not stored as its type says.");
  switch (meaning.is) {
    case "timestamp":
      return timestampValue(x, meaning.unit);
    case "time":
      return timeOfDayValue(x, meaning.unit);
    case "int96":
      return int96Value(x);
    case "text":
      return textValue(x, type);
    case "json": {
      const text = textValue(x, type);
      const value = convert(text.value, "json");
      return { value, json: `coalesce(${value.sql}, ${text.json})` };
    }
    case "bytes":
      return typedValue(`to_base64(${x})`, "string");
    case "uuid":
      return typedValue(
        String.raw`regexp_replace(lower(hex(${x})), '(.{8})(.{4})(.{4})(.{4})', '\1-\2-\3-\4-')`,
        "string",
      );
    case "wide decimal": {
      const digits = wideDecimal(x, meaning.scale);
      return { value: plain(digits, "string"), json: digits };
    }
    case "nothing":
      return typedValue("CAST(NULL AS VARCHAR)", "string");
    case "plain":
      return plainValue(x, type);
  }
}

function plainValue(x: string, type: DuckDBType): TypedValue {
  switch (type.typeId) {
    case Id.BOOLEAN:
      return typedValue(x, "boolean");
    case Id.BIGINT:
      return typedValue(x, "long");
    case Id.INTEGER:
    case Id.UINTEGER:
      return typedValue(`CAST(${x} AS BIGINT)`, "long");
    case Id.UBIGINT:
      return typedValue(`CAST(${x} AS DECIMAL(20,0))`, "decimal(20,0)");
    case Id.FLOAT:
      return typedValue(x, "float");
    case Id.DOUBLE:
      return typedValue(x, "double");
    case Id.DECIMAL:
      return typedValue(x, `decimal(${type.width},${type.scale})`);
    case Id.VARIANT:
      return typedValue(onlyIf(`${x} IS NOT NULL`, `CAST(CAST(${x} AS JSON) AS VARCHAR)`), "json");
    default:
      return typedValue(`CAST(${x} AS VARCHAR)`, "string");
  }
}

/** In JSON, each byte of text that is not UTF-8 is kept as half of a surrogate pair, which a replay refuses too. */
function textValue(x: string, type: DuckDBType): TypedValue {
  if (type.typeId === Id.VARCHAR) return typedValue(x, "string");
  const [sql, escaped] = [`TRY(decode(${x}))`, `CAST(${x} AS VARCHAR)`];
  const when = `(${x} IS NOT NULL AND ${sql} IS NULL)`;
  const value: Expression = {
    ...plain(sql, "string"),
    failures: [{ when, code: "InvalidEncoding", value: escaped, message: NOT_UTF8 }],
  };
  const halves = String.raw`replace(regexp_replace(${escaped}, '\\x([89A-F])', '\\udc\1', 'g'), '\x', '\u00')`;
  return { value, json: `coalesce(${asJson(sql, "string")}, '"' || ${halves} || '"')` };
}

/** The digits of a two's complement number of any length. DuckDB's unbounded integers can only be added. */
function wideDecimal(x: string, scale: number): string {
  const bits = `string_split(CAST(CAST(nullif(${x}, ''::BLOB) AS BIT) AS VARCHAR), '')`;
  const signed = `list_transform(${bits}, lambda _b, _i: CAST(if(_i = 1, -1, 1) * CAST(_b AS INTEGER) AS BIGNUM))`;
  const whole = `CAST(list_reduce(${signed}, lambda _s, _b: _s + _s + _b) AS VARCHAR)`;
  if (scale === 0) return whole;
  const padded = String.raw`regexp_replace(${whole}, '^(-?)', '\1${"0".repeat(scale)}')`;
  return String.raw`regexp_replace(${padded}, '^(-?)0*(\d+)(\d{${scale}})$', '\1\2.\3')`;
}
