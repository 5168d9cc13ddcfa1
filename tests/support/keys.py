from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


def public_pem(private_key):
    return private_key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
