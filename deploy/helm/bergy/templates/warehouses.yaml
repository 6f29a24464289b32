{{- range $name, $own := .Values.warehouses }}
{{- $settings := mergeOverwrite (deepCopy $.Values.warehouseDefaults) $own }}
{{- $pool := dict "root" $ "role" (printf "sql-%s" $name) "settings" $settings }}
{{- $min := int $settings.minReplicas }}
{{- $max := int $settings.maxReplicas }}
{{- if lt $max $min }}
{{- fail (printf "warehouse %q has a maxReplicas below its minReplicas" $name) }}
{{- else if eq $max $min }}
{{- include "bergy.pool" (set $pool "replicas" $min) }}
{{- else }}
{{- include "bergy.pool" $pool }}
{{- $target := include "bergy.name" $pool }}
{{- $pods := printf "{namespace=%q,pod=~\"%s-[a-z0-9]+-[a-z0-9]+\"}" $.Release.Namespace $target }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "bergy.metadata" $pool | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $target }}}
  minReplicaCount: {{ $min }}
  maxReplicaCount: {{ $max }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: {{ $settings.scaleDownAfterSeconds }}}
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ required (printf "warehouse %q scales, so set prometheusUrl" $name) $.Values.prometheusUrl | quote }}
        # By the queue alone, a warehouse that just keeps up would shrink.
        query: {{ printf "sum(bergy_queries_queued%s) + sum(bergy_queries_running%s)" $pods $pods | quote }}
        threshold: {{ quote $settings.statementsPerServer }}
        # A broken scrape must not look like an idle warehouse.
        ignoreNullValues: "false"
{{- end }}
{{- end }}
