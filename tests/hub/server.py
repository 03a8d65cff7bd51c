"""Enough of the Hub, on loopback and in memory, to push to and load from."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.revisions, self.private = {}, {}

    def commit(self, repository, files, branch="main", deleted=()):
        self.private.setdefault(repository, False)
        files = self.revisions.get((repository, branch), ("", {}))[1] | files
        files = {name: content for name, content in files.items() if name not in deleted}
        sha = hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()
        self.revisions[repository, branch] = self.revisions[repository, sha] = sha, files
        return sha


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            hub.private.setdefault(name, request.get("private") or request.get("visibility") == "private")
            hub.commit(name, {})
            return self.reply({"url": f"{hub.url}/{name}"})
        if self.path == "/api/validate-yaml":
            return self.reply({})
        name, action, branch = re.match(r"/api/models/([^/]+/[^/]+)/([\w-]+)/([^/?]+)", self.path).groups()
        if action == "preupload":
            files = [file | {"uploadMode": "regular", "shouldIgnore": False} for file in json.loads(body)["files"]]
            return self.reply({"files": files})
        if action == "branch":
            hub.revisions.setdefault((name, branch), hub.revisions[name, "main"])
            return self.reply({})
        lines = list(map(json.loads, body.splitlines()))
        added, deleted = ([line["value"] for line in lines if line["key"] == key] for key in ("file", "deletedFile"))
        files = {file["path"]: base64.b64decode(file["content"]) for file in added}
        sha = hub.commit(name, files, branch, [file["path"] for file in deleted])
        return self.reply({"commitOid": sha, "commitUrl": f"{hub.url}/{name}/commit/{sha}"})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path).removeprefix("/api/models")
        match = re.fullmatch(r"/([^/]+/[^/]+)(?:/(\w+)/([^/]+)(?:/(.*))?)?", path)
        name, action, revision, file = match.groups() if match else [None] * 4
        if (name, revision or "main") not in self.server.revisions:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        sha, files = self.server.revisions[name, revision or "main"]
        hashes = {key: hashlib.sha1(content).hexdigest() for key, content in files.items()}
        if action == "resolve" and file in files:
            return self.reply(files[file], X_Repo_Commit=sha, ETag=f'"{hashes[file]}"')
        if file:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        if action == "tree":
            return self.reply([{"type": "file", "path": k, "size": len(files[k]), "oid": hashes[k]} for k in files])
        siblings, private = [{"rfilename": key} for key in files], self.server.private[name]
        return self.reply({"id": name, "sha": sha, "private": private, "siblings": siblings})

    do_HEAD = do_GET
