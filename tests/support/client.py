"""A lake whose catalog is reached over REST."""

from support.lake import Lake


class Client(Lake):
    def __init__(self, path, url, **settings):
        super().__init__(path)
        self.url = url
        if settings:
            self.configure(settings)

    def command(self, *words):
        return super().command("--catalog", self.url, *words)
