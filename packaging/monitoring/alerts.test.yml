# Run with: promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: an alarm that every node shows is one alert, which outlives a node and ends with the alarm
    interval: 1m
    input_series:
      - {series: 'oko_alarm{kind="switch-gone",instance="a"}', values: 0+0x30}
      - {series: 'oko_alarm{kind="switch-gone",switch="openflow:1",instance="a"}', values: _x10 1+0x4 stale}
      - {series: 'oko_alarm{kind="switch-gone",switch="openflow:1",instance="b"}', values: _x10 1+0x14 stale}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - {expr: count(ALERTS), eval_time: 12m, exp_samples: [{value: 1}]}
      - {expr: 'count(ALERTS{alertname="OkoSwitchGone"})', eval_time: 22m, exp_samples: [{value: 1}]}
      - {expr: ALERTS, eval_time: 26m, exp_samples: []}
  - name: a port that is down and an address at its limit are named
    interval: 1m
    input_series:
      - {series: 'oko_alarm{kind="port-down",switch="openflow:1",port="eth0",instance="a"}', values: 1+0x5}
      - {series: 'oko_alarm{kind="firewall-address-limit",switch="openflow:2",zone="lan",instance="a"}', values: 1+0x5}
    alert_rule_test:
      - alertname: OkoPortDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, switch: "openflow:1", port: eth0}
            exp_annotations: {summary: "The port eth0 of openflow:1 is down."}
      - alertname: OkoFirewallAddressLimit
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, switch: "openflow:2", zone: lan}
            exp_annotations:
              summary: "An address holds its whole share of the table of openflow:2. firewall:denials names it."
  - name: a sink raises an alert once it loses events
    interval: 1m
    input_series:
      - {series: 'oko_sink_lost_events_total{sink="chat",instance="a"}', values: 0+0x4 1+0x6}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 3m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="OkoSinkFailing"})', eval_time: 6m, exp_samples: [{value: 1}]}
  - name: a dead sidecar and a filling table raise alerts
    interval: 1m
    input_series:
      - {series: 'oko_sidecars{instance="a"}', values: 1+0x20}
      - {series: 'oko_sidecars_up{instance="a"}', values: 1+0x9 0+0x10}
      - {series: 'oko_firewall_table_capacity{switch="openflow:1"}', values: 100+0x20}
      - {series: 'oko_firewall_connections{switch="openflow:1"}', values: 50+0x9 95+0x10}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="OkoSidecarDown"}', value: 1}
          - {labels: '{alertname="OkoFirewallTableFull"}', value: 1}
