import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { bucketOf, hasDotSegment, OUTSIDE } from "../../sources/s3/bucket.js";
import { asFile } from "./payloads.js";
import type { RejectTarget } from "./target.js";

export const S3_TARGET: RejectTarget<Schemas["S3RejectTarget"]> = {
  async check(context, { connectionName, prefix = "" }, at) {
    await bucketOf(context, connectionName, `${at}.connectionName`);
    if (hasDotSegment(prefix)) throw badArgument({ target: `${at}.prefix`, message: OUTSIDE });
  },

  async send(delivery, { connectionName, prefix }) {
    const { name, content } = asFile(delivery, prefix);
    await (await bucketOf(delivery, connectionName, "connectionName")).write(name, content, delivery.signal);
  },
};
