"""The table, the bucket and the key that encrypts each table's secret. All outlive the stack."""

from copy import deepcopy
from typing import Any

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_s3 as s3
from constructs import Construct

from chalicelib.core.aws.store import TABLE_SHAPE
from infra.common import accept
from infra.stage import Stage


class Storage(Construct):
    def __init__(self, scope: Construct, stage: Stage) -> None:
        super().__init__(scope, "Storage")
        self.table_name = stage.restored_table or self._table(stage).ref
        self.bucket = private_bucket(
            self,
            "Bucket",
            versioned=True,
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
            lifecycle_rules=[
                s3.LifecycleRule(
                    prefix="live/",
                    expiration=Duration.days(2),
                    noncurrent_version_expiration=Duration.days(1),
                ),
                # The files of live standings outlast the snapshots, for the spare snapshot's sake.
                s3.LifecycleRule(
                    prefix="live-rows/",
                    expiration=Duration.days(14),
                    noncurrent_version_expiration=Duration.days(1),
                ),
                # A few old versions let us undo a mistake, without piling up for files that change often.
                s3.LifecycleRule(
                    noncurrent_version_expiration=Duration.days(1),
                    noncurrent_versions_to_retain=3,
                    expired_object_delete_marker=True,
                ),
            ],
        )
        self.shuffle_key = kms.Key(
            self,
            "ShuffleKey",
            description="Seals the secret from which a table's cards are dealt",
            enable_key_rotation=True,
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )

    def unseal_only_for(self, engine_role: iam.IRole) -> None:
        """Even an administrator must change the key's policy to decrypt a secret. CloudTrail shows that."""
        self.shuffle_key.add_to_resource_policy(
            iam.PolicyStatement(
                effect=iam.Effect.DENY,
                principals=[iam.AnyPrincipal()],
                actions=["kms:Decrypt", "kms:ReEncryptFrom"],
                resources=["*"],
                conditions={"ArnNotEquals": {"aws:PrincipalArn": engine_role.role_arn}},
            )
        )

    def _table(self, stage: Stage) -> dynamodb.CfnTable:
        table = dynamodb.CfnTable(
            self,
            "Table",
            key_schema=[],
            deletion_protection_enabled=True,
            point_in_time_recovery_specification=dynamodb.CfnTable.PointInTimeRecoverySpecificationProperty(
                point_in_time_recovery_enabled=True
            ),
        )
        # CreateTable and CloudFormation name these properties alike, so local runs share the definition.
        shape = deepcopy(TABLE_SHAPE)
        if warm := stage.warm_throughput:
            # A throttled index throttles its table, so the index needs the same capacity.
            for part in (shape, *shape["GlobalSecondaryIndexes"]):
                part["WarmThroughput"] = {
                    "ReadUnitsPerSecond": warm.reads,
                    "WriteUnitsPerSecond": warm.writes,
                }
        for name, value in shape.items():
            table.add_property_override(name, value)
        table.apply_removal_policy(RemovalPolicy.RETAIN)
        return table


def private_bucket(scope: Construct, name: str, **options: Any) -> s3.Bucket:
    bucket = s3.Bucket(
        scope,
        name,
        block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
        encryption=s3.BucketEncryption.S3_MANAGED,
        enforce_ssl=True,
        **options,
    )
    accept(bucket, "S1", "Only the stack itself reaches the bucket, so access logs would tell nothing new.")
    return bucket
