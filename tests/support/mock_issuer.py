"""An OIDC provider that signs one player in without asking, and holds the client to PKCE."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from chalicelib.local.loopback import HttpReply, Loopback

CLIENT_ID = "masters-web"


class MockIssuer:
    def __init__(self, sign):
        self.sign = sign
        self.server = Loopback(self.answer)
        self.config = {"issuer": self.server.url, "client_id": CLIENT_ID, "scope": "openid"}
        self.expires_in = 3600
        self.down = False
        self.codes = {}
        self.refresh_tokens = set()
        self.grants = []
        self.signed_out = False

    def answer(self, request):
        url = urlsplit(request.target)
        fields = dict(parse_qsl(url.query or request.body.decode()))
        if self.down:
            return as_json(503, {})
        if url.path == "/.well-known/openid-configuration":
            names = ("authorization", "token", "end_session")
            return as_json(200, {f"{name}_endpoint": f"{self.server.url}/{name}" for name in names})
        if fields.get("client_id") != CLIENT_ID:
            return as_json(400, {"error": "invalid_client"})
        return getattr(self, url.path.strip("/"))(fields)

    def authorization(self, fields):
        if (fields["response_type"], fields["code_challenge_method"]) != ("code", "S256"):
            return as_json(400, {"error": "invalid_request"})
        code = secrets.token_hex()
        self.codes[code] = (fields["code_challenge"], fields["redirect_uri"])
        return redirect(f"{fields['redirect_uri']}?{urlencode({'code': code, 'state': fields['state']})}")

    def token(self, fields):
        if fields["grant_type"] == "authorization_code":
            digest = hashlib.sha256(fields["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            good = self.codes.pop(fields["code"], None) == (challenge, fields["redirect_uri"])
        else:
            good = fields["refresh_token"] in self.refresh_tokens
            self.refresh_tokens.discard(fields["refresh_token"])  # Each works once.
        self.grants.append((fields["grant_type"], good))
        if not good:
            return as_json(400, {"error": "invalid_grant"})
        self.refresh_tokens.add(refresh := secrets.token_hex())
        return as_json(
            200, {"access_token": self.sign(), "refresh_token": refresh, "expires_in": self.expires_in}
        )

    def end_session(self, fields):
        self.signed_out = True
        return redirect(fields["post_logout_redirect_uri"])


def as_json(status, body):
    headers = {"Content-Type": "application/json", "Access-Control-Allow-Origin": "*"}
    return HttpReply(status, headers, json.dumps(body).encode())


def redirect(url):
    return HttpReply(302, {"Location": url}, b"")
