import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { Field, TextInput } from "../ui/field";
import { Select } from "../ui/select";
import type { SecretsType } from "./kinds";

type Secrets = Schemas["SecretsPatch"];

const LOGIN = { username: "User name", password: "Password" };

/** Each type's label, and its two fields. The second is the secret one. */
const SECRETS: Record<SecretsType, [label: string, fields: Record<string, string>]> = {
  sasl_plain: ["SASL/PLAIN", LOGIN],
  sasl_scram: ["SASL/SCRAM", LOGIN],
  basic: ["User name and password", LOGIN],
  access_key: ["Access key", { accessKeyId: "Access key id", accessKeySecret: "Secret access key" }],
};

interface SecretsProps {
  types: SecretsType[];
  /** The type of those that the connection already has. */
  stored?: string;
  secrets?: Secrets;
  onChange: (secrets?: Secrets) => void;
}

export function SecretsFields({ types, stored, secrets, onChange }: SecretsProps): ReactNode {
  const options = {
    ...Object.fromEntries(types.map((type) => [type, SECRETS[type][0]])),
    ...(stored && { none: "None" }),
  };
  const fields = secrets && secrets.type !== "none" ? Object.entries(SECRETS[secrets.type][1]) : [];
  const choose = (type?: string): void =>
    onChange(type ? ({ type, ...(type === "sasl_scram" && { mechanism: "SCRAM-SHA-512" }) } as Secrets) : undefined);
  return (
    <div className="fields">
      <Field label="Secrets" hint={secrets && "Encrypted, and never shown again."}>
        <Select<string>
          blank={stored ? "Keep the stored ones" : "None"}
          options={options}
          value={secrets?.type}
          onChange={choose}
        />
      </Field>
      {secrets?.type === "sasl_scram" ? (
        <Field label="Mechanism">
          <Select
            options={["SCRAM-SHA-256", "SCRAM-SHA-512"] as const}
            value={secrets.mechanism}
            onChange={(mechanism) => onChange({ ...secrets, mechanism: mechanism! })}
          />
        </Field>
      ) : (
        <span />
      )}
      {fields.map(([name, label], at) => (
        <Field key={name} label={label}>
          <TextInput
            required
            {...(at === 1 && { type: "password", autoComplete: "new-password" })}
            value={(secrets as Record<string, string>)[name]}
            onChange={(text) => onChange({ ...secrets!, [name]: text })}
          />
        </Field>
      ))}
    </div>
  );
}
