import { useState, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { useWrite } from "../session/requests";
import { Dialog, type Closable } from "../ui/dialog";
import { Field, TextInput } from "../ui/field";
import { Select } from "../ui/select";
import { KafkaFields } from "./kafka-fields";
import { isKafka, KINDS, type Connection, type Setting } from "./kinds";
import { SecretsFields } from "./secrets-fields";

type Patch = Schemas["ConnectionPatch"];

const LABELS = Object.fromEntries(Object.entries(KINDS).map(([type, { label }]) => [type, label]));

/** Makes a connection, or changes one. Only what was edited is sent, so stored secrets stay unless they are replaced. */
export function ConnectionDialog({ existing, onClose }: Closable & { existing?: Connection }): ReactNode {
  const [edits, setEdits] = useState<Patch>(existing ? {} : { type: "push_streaming" });
  const { name, type = "push_streaming", description, ...settings } = { ...existing, ...edits };
  const change = (changes: Patch): void => setEdits({ ...edits, ...changes });

  const write = useWrite(({ api, path }) =>
    existing
      ? api.PATCH("/v1/projects/{projectId}/connections/{connectionName}", {
          params: { path: { ...path, connectionName: existing.name } },
          body: edits,
        })
      : api.POST("/v1/projects/{projectId}/connections", { params: { path }, body: edits as Schemas["Connection"] }),
  );

  // To a patch, an absent setting means no change, so an emptied one is sent as empty.
  const emptied = existing ? "" : undefined;
  const setSetting = (setting: Setting["name"], text: string | undefined): void =>
    change({ [setting]: setting === "urls" ? (text ?? "").split(/, */) : (text ?? emptied) });

  return (
    <Dialog
      title={existing ? `Edit ${existing.name}` : "New connection"}
      confirm="Save"
      write={write}
      onClose={onClose}
    >
      {!existing && (
        <div className="fields">
          <Field label="Name">
            <TextInput required value={name} onChange={(text) => change({ name: text })} />
          </Field>
          <Field label="Type">
            <Select<Connection["type"]>
              options={LABELS}
              value={type}
              onChange={(next) => setEdits({ name, description, type: next })}
            />
          </Field>
        </div>
      )}
      {KINDS[type].settings.map(({ name: setting, label, example, optional }) => (
        <Field key={setting} label={optional ? `${label} (optional)` : label}>
          <TextInput
            required={!optional}
            placeholder={example}
            value={settings[setting]?.toString()}
            onChange={(text) => setSetting(setting, text)}
          />
        </Field>
      ))}
      {KINDS[type].secrets.length > 0 && (
        <SecretsFields
          types={KINDS[type].secrets}
          stored={existing?.secrets?.type}
          secrets={edits.secrets}
          onChange={(secrets) => change({ secrets })}
        />
      )}
      {isKafka(type) && <KafkaFields settings={settings} onChange={change} />}
      <Field label="Description (optional)">
        <TextInput value={description} onChange={(text) => change({ description: text ?? emptied })} />
      </Field>
    </Dialog>
  );
}
