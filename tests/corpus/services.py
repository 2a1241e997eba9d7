"""Loopback stand-ins for Arctic Shift and Reddit, after their documentation."""

from tests.corpus.formats import listing, thread_page

START = 1_706_745_600  # 1 February 2024
MAY = START + 90 * 86_400


class FakeService:
    def __init__(self, threads):
        self.threads = threads
        self.calls = []
        self.faults = {}  # by the call's number: a reply, or a function that may give one
        self.broken = {}  # by a post's id: the reply to every request for its comments

    def __call__(self, call):
        if call.path.endswith("access_token"):
            return 200, {}, {"access_token": "a", "expires_in": 3600, "scope": "*"}
        self.calls.append(call)
        post_id = call.query.get("link_id") or call.path.rstrip("/").rpartition("/")[2]
        fault = self.faults.get(len(self.calls)) or self.broken.get(post_id)
        return (fault() if callable(fault) else fault) or self.answer(call)

    def things(self, kind):
        if kind in ("posts", "t3"):
            return [{k: v for k, v in post.items() if k != "comments"} for post in self.threads]
        return [c for post in self.threads for c in post["comments"]]


class FakeArchive(FakeService):
    def answer(self, call):
        *_, kind, action = call.path.split("/")
        query, items = call.query, self.things(kind)
        if action == "ids":
            return 200, {}, {"data": [i for i in items if i["id"] in query["ids"].split(",")]}
        if query["sort"] != "asc" or not 1 <= int(query["limit"]) <= 100:
            return 400, {}, {"data": None, "error": "Bad parameter"}
        if kind == "comments":
            items = [c for c in items if c["link_id"][3:] == query["link_id"]]
            if query.get("parent_id") == "":
                items = [c for c in items if c["parent_id"] == c["link_id"]]
        after, before = int(query.get("after", 0)), int(query.get("before", 2**40))
        items = [i for i in reversed(items) if after < i["created_utc"] < before]
        return (
            200,
            {},
            {"data": sorted(items, key=lambda i: i["created_utc"])[: int(query["limit"])]},
        )


class FakeReddit(FakeService):
    hidden = ()  # These comments' ids stand behind one "load more" link. Parents come first.

    def answer(self, call):
        if call.path.startswith("/api/morechildren"):
            things = [
                {"kind": "t1", "data": {**c, "name": f"t1_{c['id']}", "replies": ""}}
                for c in self.things("t1")
                if c["id"] in self.hidden
            ]
            return 200, {}, {"json": {"errors": [], "data": {"things": things}}}
        if call.path.startswith("/comments/"):
            (post,) = (p for p in self.threads if p["id"] == call.path.split("/")[2])
            named = [{**c, "name": f"t1_{c['id']}"} for c in post["comments"]]
            shown = [c for c in named if c["id"] not in self.hidden and call.query["sort"] == "top"]
            page = thread_page({**post, "comments": shown})
            if hidden := [c["id"] for c in named if c["id"] in self.hidden]:
                more = {"id": "m", "name": "t1_m", "parent_id": f"t3_{post['id']}"}
                more |= {"count": len(hidden), "children": hidden}
                page[1]["data"]["children"].append({"kind": "more", "data": more})
            return 200, {}, page
        if call.path.startswith("/api/info"):
            names = call.query["id"].split(",")
            kind = names[0][:2]
            items = [i for i in self.things(kind) if f"{kind}_{i['id']}" in names]
        else:
            kind, items = "t3", sorted(self.things("t3"), key=lambda post: -post["created_utc"])
            names = [None, *(f"t3_{post['id']}" for post in items)]
            items = items[names.index(call.query.get("after")) :][: int(call.query["limit"])]
        return 200, {}, listing([{"kind": kind, "data": item} for item in items])
