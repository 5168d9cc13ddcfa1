/** `{api_url, sandbox, oidc}`, written by the deployment or by `masters serve`. */
export const config = {};

export async function loadConfig() {
  const reply = await fetch("config.json", { cache: "no-cache" });
  Object.assign(config, await reply.json());
}
