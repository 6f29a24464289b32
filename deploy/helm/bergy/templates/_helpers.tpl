{{/* A pool is the catalog servers, or one warehouse. Its templates take root, role and settings. */}}

{{- define "bergy.name" -}}
{{- $name := printf "%s-%s" .root.Release.Name .role -}}
{{- /* A pod's name adds 17 characters. A longer one is cut, and KEDA's query would miss it. */ -}}
{{- if gt (len $name) 46 -}}
{{- fail (printf "the name %q has more than 46 characters" $name) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "bergy.selector" -}}
app.kubernetes.io/name: bergy
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .role }}
{{- end -}}

{{- define "bergy.metadata" -}}
name: {{ include "bergy.name" . }}
labels:
  {{- include "bergy.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end -}}

{{- define "bergy.config" -}}
{{- $lake := deepCopy .root.Values.lake -}}
{{- with .settings.workloads -}}
{{- $_ := set $lake "workloads" . -}}
{{- end -}}
{{- toPrettyJson $lake -}}
{{- end -}}

{{/* What the two containers of a pod share. */}}
{{- define "bergy.container" -}}
{{- $values := .root.Values -}}
image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
envFrom:
  - secretRef: {name: {{ $values.environmentSecret | quote }}}
env:
  - {name: BERGY_LAKE, value: /etc/bergy}
  - {name: BERGY_CACHE_SIZE, value: "{{ int64 .settings.cacheGB }}GB"}
  - {name: TMPDIR, value: /var/tmp}
resources: {{ toJson .settings.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}
