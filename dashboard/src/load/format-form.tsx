import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { useConnections } from "../connections/requests";
import { withSource, type SpecProps } from "../specs/spec";
import { Field, TextInput } from "../ui/field";
import { Panel } from "../ui/panel";
import { Select } from "../ui/select";

type Settings = Schemas["FormatSettings"];

const TEXT_FORMATS = { "nd-json": "JSON", csv: "CSV" };
const FILE_FORMATS = { ...TEXT_FORMATS, parquet: "Parquet", avro_ocf: "Avro", orc: "ORC" };
const MESSAGE_FORMATS = { ...TEXT_FORMATS, avro_stream: "Avro", protobuf: "Protobuf" };
const DELIMITERS: Record<string, string> = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar" };
const DECIMAL_MARKS = { ".": "Point", ",": "Comma" };

interface SettingsProps {
  settings: Settings;
  change: (changes: Settings) => void;
}

export function FormatForm({ spec, onChange, inferred }: SpecProps & { inferred?: Settings }): ReactNode {
  const stated = spec.source.formatSettings;
  const isSameFormat = !stated?.format || stated.format === inferred?.format;
  const settings = { ...(isSameFormat && inferred), ...stated };
  const change = (changes: Settings): void => onChange(withSource(spec, { formatSettings: { ...stated, ...changes } }));
  const isStream = spec.type === "streaming";
  const { format } = settings;

  return (
    <Panel title="Format" padded>
      <div className="fields">
        <Field label="Format">
          <Select<Schemas["Format"]>
            blank={format ? undefined : "Choose one"}
            options={isStream ? MESSAGE_FORMATS : FILE_FORMATS}
            value={format}
            onChange={(next) => onChange(withSource(spec, { formatSettings: { format: next } }))}
          />
        </Field>
        {(format === "nd-json" || format === "csv") && (
          <Field label="Encoding">
            <TextInput
              placeholder={inferred?.encoding ?? "utf-8"}
              value={stated?.encoding}
              onChange={(encoding) => change({ encoding })}
            />
          </Field>
        )}
        {format === "csv" && <CsvSettings settings={settings} change={change} isStream={isStream} />}
        {(format === "avro_stream" || format === "protobuf") && <Registry settings={settings} change={change} />}
      </div>
    </Panel>
  );
}

function CsvSettings({ settings, change, isStream }: SettingsProps & { isStream: boolean }): ReactNode {
  return (
    <>
      <Field label="Delimiter">
        <Select
          options={DELIMITERS}
          value={settings.delimiter ?? ","}
          onChange={(delimiter) => change({ delimiter })}
        />
      </Field>
      <Field label="Decimal mark">
        <Select
          options={DECIMAL_MARKS}
          value={settings.decimalSeparator ?? "."}
          onChange={(decimalSeparator) => change({ decimalSeparator })}
        />
      </Field>
      <Field label="Field names">
        <TextInput
          placeholder={isStream ? "time,page,visits" : "from the header"}
          value={settings.columns?.join(",")}
          onChange={(names) => change({ columns: names?.split(",") })}
        />
      </Field>
      {!isStream && (
        <Field label="Lines to skip">
          <TextInput
            type="number"
            min={0}
            value={settings.skipHeaderRows ?? 0}
            onChange={(count) => change({ skipHeaderRows: Number(count ?? 0) })}
          />
        </Field>
      )}
    </>
  );
}

function Registry({ settings: { parseSchemaProvider: provider }, change }: SettingsProps): ReactNode {
  const registries = useConnections().data?.filter(({ type }) => type === "confluent_schema_registry") ?? [];
  return (
    <Field label="Schema registry" hint="For an inline schema, use the JSON view.">
      <Select
        blank="None"
        options={registries.map(({ name }) => name)}
        value={provider?.type === "connection" ? provider.connectionName : undefined}
        onChange={(name) =>
          change({ parseSchemaProvider: name ? { type: "connection", connectionName: name } : undefined })
        }
      />
    </Field>
  );
}
