import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { Checkbox, Field } from "../ui/field";
import { Select } from "../ui/select";

type Settings = Pick<Schemas["ConnectionSettings"], "ssl" | "topicNameIsPattern">;

const TLS = { true: "On", false: "Off" };

export function KafkaFields(props: { settings: Settings; onChange: (changes: Settings) => void }): ReactNode {
  const { ssl = {}, topicNameIsPattern } = props.settings;
  const changeSsl = (changes: Schemas["Ssl"]): void => props.onChange({ ssl: { ...ssl, ...changes } });
  const pem = (certificates: string): Schemas["Certificates"] | undefined =>
    certificates ? { type: "pem", certificates } : undefined;
  return (
    <details>
      <summary>TLS and topic patterns</summary>
      <div className="stack">
        <Checkbox checked={topicNameIsPattern} onChange={(checked) => props.onChange({ topicNameIsPattern: checked })}>
          The topic is a regular expression
        </Checkbox>
        <Field label="TLS">
          <Select<string>
            blank="On where there are secrets or certificates"
            options={TLS}
            value={ssl.enabled?.toString()}
            onChange={(choice) => changeSsl({ enabled: choice === undefined ? undefined : choice === "true" })}
          />
        </Field>
        <PemField
          label="Certificates to trust"
          value={ssl.truststore?.certificates}
          onChange={(text) => changeSsl({ truststore: pem(text) })}
        />
        <PemField
          label="Client certificate"
          value={ssl.keystore?.certificates}
          onChange={(text) => changeSsl({ keystore: text ? { ...ssl.keystore, ...pem(text)! } : undefined })}
        />
        {ssl.keystore && (
          <PemField
            label="Client key"
            value={ssl.keystore.key}
            onChange={(key) => changeSsl({ keystore: { ...ssl.keystore!, key } })}
          />
        )}
      </div>
    </details>
  );
}

function PemField(props: { label: string; value?: string; onChange: (text: string) => void }): ReactNode {
  return (
    <Field label={`${props.label}, as PEM`}>
      <textarea spellCheck={false} value={props.value ?? ""} onChange={({ target }) => props.onChange(target.value)} />
    </Field>
  );
}
