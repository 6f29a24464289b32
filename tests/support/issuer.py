"""An OIDC provider on loopback. The openssl program makes its keys and signatures."""

import json
import subprocess
import threading
import time
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CURVE_SIZES = {"P-256": 32, "P-384": 48, "P-521": 66}


def encode(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return urlsafe_b64encode(data).rstrip(b"=").decode()


def openssl(*words, stdin=b""):
    return subprocess.run(["openssl", *words], input=stdin, capture_output=True, check=True).stdout


class Key:
    """`kind` is a curve, or RSA's number of bits."""

    def __init__(self, folder, name, kind=2048):
        self.path = folder / f"{name}.pem"
        self.size = size = CURVE_SIZES.get(kind)
        method, option = ("EC", "ec_paramgen_curve") if size else ("RSA", "rsa_keygen_bits")
        openssl("genpkey", "-algorithm", method, "-pkeyopt", f"{option}:{kind}", "-out", self.path)
        self.jwk = {"kid": name, "kty": method}
        if size:
            point = openssl("pkey", "-in", self.path, "-pubout", "-outform", "DER")[-2 * size :]
            self.jwk |= {"crv": kind, "x": encode(point[:size]), "y": encode(point[size:])}
        else:
            modulus = openssl("rsa", "-in", self.path, "-noout", "-modulus").split(b"=")[1]
            self.jwk |= {"n": encode(bytes.fromhex(modulus.decode())), "e": "AQAB"}

    def sign(self, algorithm, data):
        words = ["dgst", f"-sha{algorithm[2:]}", "-sign", self.path]
        if algorithm.startswith("PS"):
            words += ["-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:digest"]
        signature = openssl(*words, stdin=data)
        if not self.size:
            return signature
        lines = openssl("asn1parse", "-inform", "DER", stdin=signature).splitlines()[1:]
        return b"".join(int(line.split(b":")[-1], 16).to_bytes(self.size, "big") for line in lines)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        issuer.paths.append(self.path)
        document = {
            "/.well-known/openid-configuration": {
                "issuer": issuer.url,
                "jwks_uri": f"{issuer.url}/keys",
            },
            "/keys": {"keys": [key.jwk for key in issuer.keys]},
        }[self.path]
        self.send_response(404 if issuer.is_down else 200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *arguments):
        pass


class Issuer(ThreadingHTTPServer):
    """Use it in a `with`. It publishes `keys`, and records the `paths` that were asked for."""

    def __init__(self, *keys):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.keys = list(keys)
        self.paths = []
        self.is_down = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def token(self, key=None, algorithm="RS256", header=None, **claims):
        """A claim that is None is left out."""
        key = key or self.keys[0]
        usual = {"iss": self.url, "aud": "bergy", "sub": "ann", "exp": int(time.time()) + 600}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        header = {"alg": algorithm, "kid": key.jwk["kid"]} | (header or {})
        text = f"{encode(header)}.{encode(claims)}"
        return f"{text}.{encode(key.sign(algorithm, text.encode()))}"
