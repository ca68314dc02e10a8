/** The five ways in which the task store fails. None has a `cause`: a request or a system error could hold the token. */
import { Refusal } from "#kit/util/errors.ts";

export abstract class TaskStoreError extends Refusal {}

/** The settings, the environment or the request itself must change. */
export class ConfigError extends TaskStoreError {
  override name = "ConfigError";
}

export class AuthError extends TaskStoreError {
  override name = "AuthError";
}

export class NotFound extends TaskStoreError {
  override name = "NotFound";
}

export class RateLimited extends TaskStoreError {
  override name = "RateLimited";
  constructor(message: string, readonly retry_after_s: number) {
    super(message);
  }
}

/** A server error, a network failure, a timeout, or an answer that is not GitHub's. */
export class Unavailable extends TaskStoreError {
  override name = "Unavailable";
  attempts = 1;
}
