// npm's oidc-provider on loopback, for test_sign_in.py. It prints its own address, reads the web client's
// address from its standard input, prints "ready", and stops when that input closes.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import Provider from "oidc-provider";

console.info = console.warn; // The provider's notices must not mix with the two lines that the test reads.
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);
const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
const [site] = await once(input, "line");

const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(issuer, {
  jwks: { keys: [key] }, // The provider publishes this key without an `alg`.
  cookies: { keys: ["only for tests"] },
  clientBasedCORS: (context, origin) => origin === site,
  clients: [
    {
      client_id: "masters-web",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: [`${site}/`],
      post_logout_redirect_uris: [`${site}/`],
    },
    {
      client_id: "game-server",
      client_secret: "only-for-tests",
      grant_types: ["client_credentials"],
      response_types: [],
    },
  ],
  features: {
    clientCredentials: { enabled: true },
    revocation: { enabled: true },
    // A client gets a JWT only if it names a resource. As with many issuers, any client may ask for the scope.
    resourceIndicators: {
      getResourceServerInfo: () => ({
        audience: "masters",
        scope: "masters/host",
        accessTokenFormat: "jwt",
        jwt: { sign: { alg: "PS256" } },
      }),
    },
  },
});

// The provider's own pages load a font from the internet. We remove it, so that the test stays on loopback.
provider.use(async (context, next) => {
  await next();
  if (context.response.is("html")) context.body = context.body.replace(/@import url\([^)]*\);/g, "");
});

server.on("request", provider.callback());
console.log("ready");
