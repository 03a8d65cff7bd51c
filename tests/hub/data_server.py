"""Enough of the Hub, on loopback, to list and download one data set, which is a local folder."""

import hashlib
from urllib.parse import parse_qs, unquote, urlsplit

from hub import server

NAME, SHA = "me/speech", "a" * 40


class DataHub(server.Hub):
    def __init__(self, folder):
        super().__init__()
        self.RequestHandlerClass, self.folder, self.downloaded = Handler, folder, set()

    def entry(self, path):
        name = path.relative_to(self.folder).as_posix()
        if path.is_dir():
            return {"type": "directory", "path": name, "oid": SHA}
        return {
            "type": "file",
            "path": name,
            "size": path.stat().st_size,
            "oid": hashlib.sha1(path.read_bytes()).hexdigest(),
        }


class Handler(server.Handler):
    def do_POST(self):
        names = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["paths"]
        paths = [self.server.folder / name for name in names]
        self.reply([self.server.entry(path) for path in paths if path.exists()])

    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        _, found, rest = unquote(url.path).partition(f"/datasets/{NAME}")
        if not found:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        _, action, _, name = [*rest.split("/", 3), "", "", ""][:4]
        path = hub.folder / name
        if not path.exists():
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=SHA)
        if action == "resolve":
            hub.downloaded |= {name} if self.command == "GET" and "Range" not in self.headers else set()
            first, _, last = self.headers.get("Range", "0-").removeprefix("bytes=").partition("-")
            return self.reply(
                path.read_bytes()[int(first) : int(last) + 1 if last else None],
                X_Repo_Commit=SHA,
                ETag=f'"{hub.entry(path)["oid"]}"',
            )
        if action == "tree":
            inside = path.rglob("*") if "recursive=true" in url.query.lower() else path.iterdir()
            return self.reply(list(map(hub.entry, inside)))
        files = [{"rfilename": hub.entry(each)["path"]} for each in hub.folder.rglob("*") if each.is_file()]
        return self.reply({"id": NAME, "sha": SHA, "siblings": files})

    do_HEAD = do_GET
