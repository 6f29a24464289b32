"""A server's /metrics, as Prometheus's own Python parser reads them."""

from prometheus_client.parser import text_string_to_metric_families


class Metrics:
    """One scrape."""

    def __init__(self, server, headers=None):
        reply = server.request("GET", "/metrics", headers=headers)
        assert reply.status == 200, reply.body
        self.families = list(text_string_to_metric_families(reply.body.decode()))
        self.samples = [sample for family in self.families for sample in family.samples]

    def select(self, name, **labels):
        return [
            sample
            for sample in self.samples
            if sample.name == f"bergy_{name}" and labels.items() <= sample.labels.items()
        ]

    def value(self, name, **labels):
        [sample] = self.select(name, **labels)
        return sample.value

    def by(self, label, name, **labels):
        """The values, by that label's. It must tell the series apart."""
        samples = self.select(name, **labels)
        values = {sample.labels[label]: sample.value for sample in samples}
        assert len(values) == len(samples) > 0
        return values
