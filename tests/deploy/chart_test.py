"""What the chart renders, and what Kubernetes's own API server makes of it."""

import json
import ssl
import subprocess
from contextlib import ExitStack, closing

import pytest
from cloudcoil.models.keda.v1alpha1 import ScaledObject
from deploy.chart import CHART, VALUES, helm, render, template
from deploy.host import Container, Endpoint, Image, certificate, conda, free_port, refusal, run
from support.identity import bearer
from support.lake import BERGY

TOKEN = "the-cluster-token"
FIXED = [f"warehouses.{name}.{end}Replicas=3" for name in ("bi", "etl") for end in ("min", "max")]


def test_helm_lint_passes():
    assert "0 chart(s) failed" in run(*helm("lint", "--strict", CHART, *VALUES))


def test_pods_name_this_version_and_the_images_user():
    pod = render()["Deployment", "lake-catalog"]["spec"]["template"]["spec"]
    assert pod["containers"][0]["image"].rpartition(":")[2] in run(BERGY, "--version").split()
    assert "{runAsUser}:{runAsGroup}".format(**pod["securityContext"]) == Image().user


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("image.repository=", "repository"),
        ("lake.catalog=lake.db", "catalog"),
        ("lake.catalog=postgresql://bergy:secret@db/lake", "no password"),
        ("lake.warehouse=/data", "warehouse"),
        ("tlsSecret=", "either tlsSecret or plainHttp"),
        ("plainHttp=true", "either tlsSecret or plainHttp"),
        ("prometheusUrl=", "set prometheusUrl"),
        ("warehouses.bi.minReplicas=0", "minReplicas"),
        ("warehouses.bi.minReplicas=9", "below its minReplicas"),
        ("warehouses.bi.maxReplica=9", "maxReplica"),
        ("warehouses.Big.minReplicas=1", "Big"),
        (f"warehouses.{'w' * 38}.minReplicas=1", "more than 46"),
    ],
)
def test_bad_values_are_refused(setting, cause):
    assert cause in refusal(*template(setting))


def test_keda_owns_the_count_of_only_those_warehouses_that_scale():
    objects = render("warehouses.etl.maxReplicas=1")
    counts = {n: o["spec"].get("replicas") for (k, n), o in objects.items() if k == "Deployment"}
    assert counts == {"lake-catalog": 2, "lake-sql-bi": None, "lake-sql-etl": 1}
    [scaler] = [each for each in objects.values() if each["kind"] == "ScaledObject"]
    assert scaler["spec"]["scaleTargetRef"]["name"] == "lake-sql-bi"
    assert (scaler["spec"]["minReplicaCount"], scaler["spec"]["maxReplicaCount"]) == (2, 8)
    # The model, generated from KEDA's schema, drops a field that it does not know.
    known = ScaledObject.model_validate(scaler).model_dump(by_alias=True, exclude_unset=True)
    assert known == scaler


def test_a_change_of_settings_replaces_only_the_pods_that_read_them():
    before, after = render(), render("warehouses.etl.workloads.L.running=2")
    changed = {key for key in before if before[key] != after[key]}
    assert changed == {("ConfigMap", "lake-sql-etl"), ("Deployment", "lake-sql-etl")}


def start_api_server(exits, folder):
    """With no node and no controller: it validates and stores objects, and runs none."""
    programs = [conda("kubernetes-server=1.34.3", "etcd=3.4.16")]
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = exits.enter_context(closing(Container(folder / "etcd", {}, {}, programs)))
    etcd.start(
        *f"""etcd --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
        --initial-cluster=default={peer}""".split()
    )
    api = exits.enter_context(closing(Container(folder / "api", {}, {}, programs)))
    trust = ssl.create_default_context(cadata=certificate(api.folder)["tls.crt"])
    (api.folder / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
    port = free_port()
    api.start(
        *f"""kube-apiserver --etcd-servers={store} --secure-port={port} --bind-address=127.0.0.1
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens
        --tls-cert-file=tls.crt --tls-private-key-file=tls.key --service-account-issuer=test
        --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key
        --service-cluster-ip-range=10.0.0.0/24""".split()
    )
    endpoint = Endpoint(port, trust)
    api.wait_until(lambda: "Serving securely" in api.log)
    api.wait_until(lambda: endpoint.request("GET", "/readyz", None, bearer(TOKEN)).status == 200)
    return endpoint, api.folder / "tls.crt"


def test_kubernetes_takes_an_install_and_an_upgrade_under_its_strictest_policy(tmp_path):
    with ExitStack() as exits:
        api, authority = start_api_server(exits, tmp_path)
        headers = bearer(TOKEN) | {"Content-Type": "application/json"}
        labels = {"pod-security.kubernetes.io/warn": "restricted"}
        namespace = {"metadata": {"name": "data", "labels": labels}}
        assert api.request("POST", "/api/v1/namespaces", namespace, headers).status == 201
        cluster = {
            "HOME": str(tmp_path),
            "HELM_KUBEAPISERVER": f"https://127.0.0.1:{api.port}",
            "HELM_KUBECAFILE": str(authority),
            "HELM_KUBETOKEN": TOKEN,
        }
        # This cluster has no KEDA, which warehouses of a fixed size do not need.
        others = ["tlsSecret=", "plainHttp=true", "image.pullSecrets={a}", "serviceAccountName=b"]
        for verb, settings in ("install", FIXED), ("upgrade", FIXED + others):
            command = helm(verb, "lake", CHART, *VALUES, "--set", ",".join(settings))
            done = subprocess.run(command, env=cluster, capture_output=True, text=True, timeout=60)
            assert (done.returncode, done.stderr) == (0, "")
        assert "http://lake-sql-etl.data.svc:8181" in done.stdout

        reply = api.request("GET", "/apis/apps/v1/namespaces/data/deployments", None, headers)
        assert [each["spec"]["replicas"] for each in json.loads(reply.body)["items"]] == [2, 3, 3]
