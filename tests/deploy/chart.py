"""Renders the Helm chart, and runs its pods as processes."""

import ssl

import yaml
from deploy.host import DEPLOY, Container, Endpoint, Image, conda, free_port, is_open, run

CHART = DEPLOY / "helm/bergy"
VALUES = ["--namespace", "data", "--values", DEPLOY / "helm/example-values.yaml"]


def helm(*words):
    return [conda("kubernetes-helm=4.2.0") / "helm", *words]


def template(*settings):
    return helm("template", "lake", CHART, *VALUES, *(f"--set={each}" for each in settings))


def render(*settings):
    """The objects, by kind and name."""
    objects = filter(None, yaml.safe_load_all(run(*template(*settings))))
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


class Pod:
    """A Deployment's pod, once its readiness probe has passed."""

    def __init__(self, objects, name, secrets, addresses, folder):
        self.spec = objects["Deployment", name]["spec"]["template"]["spec"]
        self.objects = objects
        self.secrets = secrets
        [main] = self.spec["containers"]
        self.port = free_port()
        self.addresses = addresses | {str(main["ports"][0]["containerPort"]): str(self.port)}
        for init in self.spec["initContainers"]:
            self.create(init, folder).run(*Image().entrypoint, *init["args"])
        self.container = self.create(main, folder).start(*Image().entrypoint, *main["args"])
        self.probe = main["readinessProbe"]["httpGet"]
        trust = ssl.create_default_context(cadata=secrets["bergy-tls"]["tls.crt"])
        self.endpoint = Endpoint(self.port, trust if self.probe["scheme"] == "HTTPS" else None)
        self.container.wait_until(lambda: "listening on" in self.container.log)
        assert is_open(self.port) and self.is_ready()

    def create(self, spec, folder):
        environment = Image().environment
        for source in spec["envFrom"]:
            environment |= self.secrets[source["secretRef"]["name"]]
        environment |= {each["name"]: each["value"] for each in spec["env"]}
        container = Container(folder / spec["name"], self.addresses, environment)
        for mount in spec["volumeMounts"]:
            container.mount(mount["mountPath"], self.files(mount["name"]))
        # Whatever no volume covers is read-only in a pod, so here it must lead nowhere.
        for root in ("/var", "/run", "/etc"):
            container.moves[root] = "/dev/null"
        return container

    def files(self, name):
        [volume] = [each for each in self.spec["volumes"] if each["name"] == name]
        if "configMap" in volume:
            return self.objects["ConfigMap", volume["configMap"]["name"]]["data"]
        return self.secrets[volume["secret"]["secretName"]] if "secret" in volume else {}

    def is_ready(self):
        return self.endpoint.request("GET", self.probe["path"]).status == 200

    def close(self):
        self.container.close()
