oko-anti-ddos:anti-ddos:
  service:
    - name: web
      prefix: [192.0.2.0/24]
      port: [80, 443]
      vectors: all
  webhook:
    - name: ops
      url: {$env: OKO_ANTI_DDOS_WEBHOOK_OPS_URL}
