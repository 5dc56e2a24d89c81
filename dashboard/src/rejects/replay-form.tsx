import { useState, type ReactNode } from "react";
import { TallyhouseError, type Schemas } from "tallyhouse/client/client";
import { counted } from "tallyhouse/contract/counts";
import type { Job } from "../jobs/job";
import { MappingTable } from "../specs/mapping-table";
import { fieldReadBy, loadingSpec, replaceBy } from "../specs/spec";
import type { PreviewState } from "../specs/use-preview";
import { Button } from "../ui/button";
import { blames } from "../ui/failure";
import { Checkbox, Field, TextInput } from "../ui/field";
import { Panel } from "../ui/panel";
import { useCauses } from "./requests";
import { isOpenIn } from "./selection";

export interface ReplayProps {
  job: Job;
  request: Schemas["ReplayRequest"];
  onChange: (request: Schemas["ReplayRequest"]) => void;
}

/** The job's mappings, checks and filter. The request holds only what was changed. */
export function ReplayForm({ job, request, onChange, preview }: ReplayProps & { preview: PreviewState }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const causes = useCauses(job).data?.values.filter((cause) => isOpenIn(request.select ?? {}, cause)) ?? [];
  const failing = new Set(causes.map(({ columnName }) => columnName));
  const spec = loadingSpec(job.resolvedSpec ?? job.spec);
  const mappings = replaceBy("columnName", spec?.mappings, request.mappings);
  const fields = replaceBy("name", loadingSpec(preview.data?.resolvedSpec)?.source.inputSchema, request.inputSchema);
  // A bad value is blamed on one column, but every mapping that reads its field needs the fix.
  const badFields = causes.flatMap(({ example }) =>
    example.errors.flatMap(({ fieldName: name }) => (name ? { name } : [])),
  );
  const shown = mappings.filter(
    ({ columnName }, at) =>
      showsAll || failing.has(columnName) || fieldReadBy(spec?.mappings?.[at]?.expression ?? "", badFields),
  );
  const checks = request.checks ?? job.checks ?? [];
  const change = (changes: Schemas["ReplayRequest"]): void => onChange({ ...request, ...changes });
  const needsForce = preview.error instanceof TallyhouseError && /\bforce\b/.test(preview.error.message);

  const more = mappings.length > shown.length && (
    <Button kind="quiet" onClick={() => setShowsAll(true)}>
      Show {counted(mappings.length - shown.length, "other")}
    </Button>
  );
  return (
    <Panel title="Mappings" aside={more} padded>
      {shown.length > 0 && (
        <MappingTable
          mappings={shown}
          fields={fields}
          rejects={preview.data?.rejects}
          isBlamed={({ columnName }) =>
            blames(preview.error, `mappings[${request.mappings?.findIndex((m) => m.columnName === columnName)}]`)
          }
          onMapping={(mapping) => change({ mappings: replaceBy("columnName", request.mappings, [mapping]) })}
          onField={(field) => change({ inputSchema: replaceBy("name", request.inputSchema, [field]) })}
        />
      )}
      <p className="muted" hidden={shown.length === 0}>
        {" "}
        Expressions are Druid SQL. To load a null where a value cannot be read, write{" "}
        <code>TRY(CAST("field" AS BIGINT))</code>.
      </p>
      {checks.map((check, at) => (
        <Field key={at} label={`Check ${check.name}`}>
          <TextInput
            className="mono"
            value={check.expression}
            aria-invalid={blames(preview.error, `checks[${at}]`)}
            onChange={(expression = "") => change({ checks: checks.with(at, { ...check, expression }) })}
          />
        </Field>
      ))}
      {causes.some(({ code }) => code === "InvalidEncoding") && (
        <Field label="Encoding">
          <TextInput
            placeholder="such as windows-1252"
            value={request.formatSettings?.encoding}
            onChange={(encoding) => change({ formatSettings: { ...request.formatSettings, encoding } })}
          />
        </Field>
      )}
      <Field label="Filter" hint="A reject that the filter leaves out is resolved without a row.">
        <TextInput
          className="mono"
          placeholder={spec?.filterExpression ?? "none"}
          value={request.filterExpression}
          aria-invalid={blames(preview.error, "filterExpression")}
          onChange={(filterExpression) => change({ filterExpression })}
        />
      </Field>
      {(needsForce || request.force) && (
        <Checkbox checked={request.force} onChange={(force) => change({ force })}>
          Replay even though some of the job's data has since been removed
        </Checkbox>
      )}
    </Panel>
  );
}
