"""The S3 backend against SeaweedFS, directly and through a faulty proxy."""

from support.contract import check_storage_contract


def test_the_contract_holds(seaweedfs):
    check_storage_contract(seaweedfs.location(), seaweedfs.settings)
