# Prometheus alert rules for controllers that are scraped as the job "oko".
groups:
  - name: oko
    rules:
      - alert: OkoControllerDown
        expr: up{job="oko"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Its switches keep their rules."
      # Summed over the cluster, so a switch that only changes its owner is not gone.
      - alert: OkoSwitchGone
        expr: >-
          (sum(oko_switches{state="ready"}) or vector(0))
          < max_over_time(sum(min_over_time(oko_switches{state="ready"}[2m]))[1d:1m])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Only {{ $value }} Oko switches are connected, fewer than within the last day."
      - alert: OkoSwitchOnWrongPort
        expr: oko_switches{state="wrong-port"} > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A switch is on the wrong OpenFlow port of {{ $labels.instance }}. oko:switches names the right one."
      - alert: OkoSidecarDown
        expr: oko_sidecars_up < oko_sidecars
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A compiler sidecar of {{ $labels.instance }} is down. With none, nothing new can be compiled."
      - alert: OkoFirewallTableFull
        expr: oko_firewall_alarm{type="table-full"} > 0 or oko_firewall_connections / oko_firewall_table_capacity > 0.9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The connection table of {{ $labels.switch }} is full or nearly so."
      - alert: OkoDapperTableFull
        expr: rate(oko_dapper_untracked_packets_total[5m]) > 0 or rate(oko_dapper_table_overflows_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Dapper on {{ $labels.instance }} has no room for some connections."
      - alert: OkoDeploymentFailed
        expr: max(oko_deployments{status="failed"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} deployments have failed. oko:deployments says where and why."
      - alert: OkoStageFailed
        expr: oko_stages_failed > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A switch of {{ $labels.instance }} has refused a stage. oko:pipeline says why."
      - alert: OkoStageShut
        expr: oko_stages_shut > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A switch of {{ $labels.instance }} drops all traffic of a stage that has no rules yet."
      - alert: OkoDuplicateSwitch
        expr: oko_switches_duplicated > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Two switches of {{ $labels.instance }} have one datapath id. oko:switches names the one refused."
      - alert: OkoSwitchStateUnsaved
        expr: oko_switches_unsaved > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A switch of {{ $labels.instance }} cannot save its state. oko:switches says which."
      - alert: OkoSavedProgramRefused
        expr: oko_saved_programs_refused > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The kernel of a switch of {{ $labels.instance }} refuses a saved program. oko:switches says which."
      - alert: OkoStageBypassed
        expr: max by (stage) (oko_stage_bypassed) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} stage has been bypassed for an hour."
      - alert: OkoUnderAttack
        expr: max by (service) (oko_anti_ddos_under_attack) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is under a SYN flood."
