"""A package index that is a folder."""

import zipfile


def add_wheel(index, name, version, files):
    with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        about = f"{name}-{version}.dist-info"
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
        for path, content in files.items():
            wheel.writestr(path, content)


def cached_wheels(home):
    return sorted(folder.name.split("-")[1] for folder in home.glob("cache/wheel-*"))
