"""An archive's server on this machine's loopback address, with an Image API at any version and level."""

import io
import json
import math
import re
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from PIL import Image


class Archive:
    def __init__(self, base):
        self.base, self.requests, self.headers = base, [], []
        self.files, self.services = {}, {}
        self.mishaps = {}
        """For a part of a path, the (status, headers, body) of the next answers to it."""
        self.delay = self.busy = self.busiest = self.pixels = 0

    def put(self, path, content):
        self.files[path] = content if isinstance(content, bytes) else json.dumps(content).encode()
        return self.base + path

    def plain(self, name, picture):
        return {"id": self.put(f"/{name}.jpg", jpeg(picture)), "type": "Image"}

    def service(self, name, picture, version=3, level=1, **extra):
        """At level 0 it has only the whole picture, and the `sizes` and `tiles` that it lists."""
        profile = f"level{level}" if version == 3 else [f"http://iiif.io/api/image/2/level{level}.json"]
        info = {"@context": f"http://iiif.io/api/image/{version}/context.json", "profile": profile} | extra
        self.put(f"/{name}/info.json", info | {"width": picture.width, "height": picture.height})
        self.services[name] = picture, version, level, extra
        service = {"id": f"{self.base}/{name}", "type": f"ImageService{version}"}
        return {"id": f"{self.base}/{name}/none.jpg", "type": "Image", "service": [service]}

    def canvas(self, name, size, *images, label=None):
        annotations = [
            {"motivation": "painting", "body": image, "target": f"{self.base}/c/{name}{image.get('at', '')}"}
            for image in images
        ]
        canvas = {"id": f"{self.base}/c/{name}", "type": "Canvas", "width": size[0], "height": size[1]}
        return canvas | {"label": {"none": [label or name]}, "items": [{"items": annotations}]}

    def manifest(self, title, canvases, **more):
        path = f"/{title.replace(' ', '-')}.json"
        about = {"@context": "http://iiif.io/api/presentation/3/context.json", "id": self.base + path}
        return self.put(path, about | {"type": "Manifest", "label": {"en": [title]}, "items": canvases} | more)

    def pictures(self):
        """The requests for pixels."""
        return [path for path in self.requests if path.endswith(".jpg")]

    def answer(self, path):
        if mishaps := next((own for part, own in self.mishaps.items() if part in path and own), None):
            return mishaps.pop(0)
        if path in self.files:
            return 200, {}, self.files[path]
        parts = re.fullmatch(r"/(.+)/([^/]+)/([^/]+)/0/default\.jpg", path)
        picture = parts and parts[1] in self.services and self._picture(*parts.groups())
        if not picture:
            return 404, {}, b""
        self.pixels += picture.width * picture.height
        return 200, {}, jpeg(picture)

    def _picture(self, name, region, size):
        picture, version, level, extra = self.services[name]
        if region != "full":
            x, y, width, height = map(int, region.split(","))
            picture = picture.crop((x, y, x + width, y + height))
        if size == ("max" if version == 3 else "full"):
            width = min(picture.width, extra.get("maxWidth", math.inf))
        elif parts := re.fullmatch(r"(\d+),(\d*)", size):
            width = int(parts[1])
            is_listed = width in [each["width"] for each in extra.get("sizes", ())] or region != "full"
            if not level and not (is_listed and bool(parts[2]) == (version == 3)):
                return None
        else:
            return None
        is_allowed = width <= min(picture.width, extra.get("maxWidth", math.inf))
        size = width, math.ceil(picture.height * width / picture.width)
        return picture.resize(size, Image.Resampling.LANCZOS) if is_allowed else None


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@contextmanager
def serving():
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with lock:
                archive.requests.append(self.path)
                archive.headers.append(self.headers)
                archive.busy += 1
                archive.busiest = max(archive.busiest, archive.busy)
            time.sleep(archive.delay)
            status, headers, body = archive.answer(unquote(self.path))
            with lock:
                archive.busy -= 1
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None  # A client that has had enough hangs up.
        archive = Archive(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield archive
        finally:
            server.shutdown()
