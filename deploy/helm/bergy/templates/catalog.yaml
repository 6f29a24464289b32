{{- if eq .Values.plainHttp (ne .Values.tlsSecret "") }}
{{- fail "set either tlsSecret or plainHttp" }}
{{- end }}
{{- if regexMatch "://[^/@]*:[^/@]*@|[?&]password=" .Values.lake.catalog }}
{{- fail "lake.catalog must hold no password: put PGPASSWORD in the environmentSecret" }}
{{- end }}
{{- $settings := .Values.catalogServers }}
{{- include "bergy.pool" (dict "root" . "role" "catalog" "settings" $settings "replicas" $settings.replicas) }}
