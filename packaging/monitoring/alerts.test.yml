# Run with: promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a switch that leaves raises an alert, and one that changes its owner does not
    interval: 1m
    input_series:
      - {series: 'oko_switches{state="ready",instance="a"}', values: 2+0x10 1+0x10 1+0x10}
      - {series: 'oko_switches{state="ready",instance="b"}', values: 1+0x9 2+0x11 1+0x10}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="OkoSwitchGone"}', eval_time: 20m, exp_samples: []}
      - expr: count(ALERTS{alertname="OkoSwitchGone",alertstate="firing"})
        eval_time: 25m
        exp_samples: [{value: 1}]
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
