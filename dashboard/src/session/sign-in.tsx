import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { Field } from "../ui/field";
import { Notice } from "../ui/notice";
import { setKey } from "./key-store";

export function SignIn({ wasRefused = false }: { wasRefused?: boolean }): ReactNode {
  return (
    <main className="doorway">
      <title>Sign in · Tallyhouse</title>
      <form className="panel padded stack" action={(form) => setKey(String(form.get("key")).trim())}>
        <img src="/icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to Tallyhouse</h1>
        {wasRefused && <Notice tone="error">That key is not valid. It may have been revoked.</Notice>}
        <Field label="API key">
          <input name="key" type="password" required autoFocus pattern="\s*[ -~]+\s*" autoComplete="current-password" />
        </Field>
        <Button type="submit" kind="primary">
          Sign in
        </Button>
        <p className="muted">
          <code>tallyhouse serve</code> prints a link that signs you in. It keeps the admin key in{" "}
          <code>admin.key</code>, in its data folder.
        </p>
      </form>
    </main>
  );
}
