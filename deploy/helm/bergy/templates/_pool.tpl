{{/* A pool's objects. Without .replicas, KEDA owns the count, and an upgrade leaves it alone. */}}
{{- define "bergy.pool" -}}
{{- $values := .root.Values -}}
{{- $scheme := ternary "http" "https" $values.plainHttp }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bergy.metadata" . | nindent 2 }}
data:
  bergy.json: |
    {{- include "bergy.config" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "bergy.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "bergy.selector" . | nindent 4 }}
  ports:
    - {name: {{ $scheme }}, port: 8181, targetPort: api}
  # A query or a transaction lives in one server, which waits five minutes for a silent client.
  sessionAffinity: ClientIP
  sessionAffinityConfig:
    clientIP: {timeoutSeconds: 600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "bergy.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "bergy.selector" . | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bergy.metadata" . | nindent 2 }}
spec:
  {{- with .replicas }}
  replicas: {{ . }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "bergy.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "bergy.selector" . | nindent 8 }}
      annotations:
        # A server reads its configuration once, so a change must replace the pods.
        checksum/config: {{ include "bergy.config" . | sha256sum | quote }}
        prometheus.io/scrape: {{ $values.publicMetrics | quote }}
        prometheus.io/scheme: {{ $scheme }}
        prometheus.io/port: "8181"
    spec:
      {{- with $values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with $values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson .settings.nodeSelector }}
      tolerations: {{ toJson .settings.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "bergy.selector" . | nindent 14 }}
      # The drain, then the 30 seconds that requests in progress get.
      terminationGracePeriodSeconds: {{ add .settings.drainSeconds 35 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # A server listens beyond loopback only once the lake has a login.
        - name: admin
          {{- include "bergy.container" . | nindent 10 }}
          args: [user, set, {{ quote $values.admin.user }}, --admin, --password-file, /run/admin/password]
          volumeMounts:
            - {name: config, mountPath: /etc/bergy, readOnly: true}
            - {name: admin, mountPath: /run/admin, readOnly: true}
      containers:
        - name: bergy
          {{- include "bergy.container" . | nindent 10 }}
          args:
            - serve
            - --listen=0.0.0.0:8181
            - --drain={{ int64 .settings.drainSeconds }}
            {{- if $values.plainHttp }}
            - --plain-http
            {{- else }}
            - --tls-cert=/run/tls/tls.crt
            - --tls-key=/run/tls/tls.key
            {{- end }}
            {{- if $values.publicMetrics }}
            - --public-metrics
            {{- end }}
          ports:
            - {name: api, containerPort: 8181}
          readinessProbe:
            httpGet: {path: /health, port: api, scheme: {{ upper $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
          # Not /health, which fails during a drain.
          livenessProbe:
            tcpSocket: {port: api}
            failureThreshold: 6
          volumeMounts:
            - {name: config, mountPath: /etc/bergy, readOnly: true}
            - {name: cache, mountPath: /var/cache/bergy}
            - {name: spill, mountPath: /var/tmp}
            {{- if $values.tlsSecret }}
            - {name: tls, mountPath: /run/tls, readOnly: true}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "bergy.name" . }}}}
        - {name: admin, secret: {secretName: {{ quote $values.admin.passwordSecret }}}}
        - {name: cache, emptyDir: {}}
        - {name: spill, emptyDir: {}}
        {{- with $values.tlsSecret }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
{{- end -}}
