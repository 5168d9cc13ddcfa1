/** `{api_url, sandbox, oidc, sign_in_url, brand, default_language}`. The deployment or `masters serve` writes it. */
export const config = { brand: { name: "Whist Masters" }, default_language: "en" };

export async function loadConfig() {
  const reply = await fetch("config.json", { cache: "no-cache" });
  Object.assign(config, await reply.json());
}
