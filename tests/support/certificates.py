import subprocess


def write_certificate(folder):
    """Make a self-signed one for 127.0.0.1. Give its file and its key's."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=arena -addext"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run(
        [*command.split(), "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    return certificate, key
