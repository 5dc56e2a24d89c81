import { Plus, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { MappingTable } from "../specs/mapping-table";
import { fieldReadBy, loadingSpec, replaceBy, withSource, type LoadingSpec, type SpecProps } from "../specs/spec";
import type { PreviewState } from "../specs/use-preview";
import { Button } from "../ui/button";
import { blames } from "../ui/failure";
import { Panel } from "../ui/panel";

const UNSTATED = { mappings: undefined, useSchemaDiscovery: undefined, dimensionExclusions: undefined };

export function ColumnsForm({ spec, onChange, preview }: SpecProps & { preview: PreviewState }): ReactNode {
  const resolved = loadingSpec(preview.data?.resolvedSpec);
  const stated = spec.mappings ?? [];
  // While the preview is behind, it may still list a column that was just renamed or removed.
  const isCurrent = !preview.isStale && !preview.error;
  const inferred = isCurrent || stated.length === 0 ? resolved?.mappings : [];
  const names = new Set(stated.map(({ columnName }) => columnName));
  const mappings = [...stated, ...(inferred ?? []).filter(({ columnName }) => !names.has(columnName))];
  const fields = replaceBy("name", resolved?.source.inputSchema, spec.source.inputSchema);

  // Stating one thing must not stop the job from loading the fields that it would have found by itself.
  const open: LoadingSpec = { ...spec, useSchemaDiscovery: spec.useSchemaDiscovery ?? resolved?.useSchemaDiscovery };

  function setField(field: Schemas["InputField"]): void {
    // Without discovery, an input schema has to name every field that is read.
    const others = spec.source.inputSchema ?? (open.useSchemaDiscovery ? [] : fields.map(({ name }) => ({ name })));
    onChange(withSource({ ...open, mappings }, { inputSchema: replaceBy("name", others, [field]) }));
  }

  function remove(at: number): void {
    const field = fieldReadBy(mappings[at]!.expression, fields);
    const dimensionExclusions = [...new Set([...(spec.dimensionExclusions ?? []), ...(field ? [field.name] : [])])];
    onChange({ ...open, mappings: mappings.toSpliced(at, 1), dimensionExclusions });
  }

  const added = { columnName: `column_${mappings.length + 1}`, expression: "''" };
  const tools = (
    <>
      {(spec.mappings || spec.source.inputSchema) && (
        <Button
          kind="quiet"
          icon={Undo2}
          onClick={() => onChange(withSource({ ...spec, ...UNSTATED }, { inputSchema: undefined }))}
        >
          Infer again
        </Button>
      )}
      <Button kind="quiet" icon={Plus} onClick={() => onChange({ ...open, mappings: [...mappings, added] })}>
        Add
      </Button>
    </>
  );
  return (
    <Panel title="Columns" aside={tools} padded>
      <MappingTable
        mappings={mappings}
        fields={fields}
        rejects={preview.data?.rejects}
        isBlamed={(_, at) => blames(preview.error, `mappings[${at}]`)}
        onMapping={(mapping, at) => onChange({ ...open, mappings: mappings.with(at, mapping) })}
        onField={setField}
        onRemove={remove}
      />
    </Panel>
  );
}
