# Prometheus alert rules for controllers that are scraped as the job "oko".
# Every node shows the cluster's alarms in oko_alarm, so those rules take the maximum over the nodes.
groups:
  - name: oko
    rules:
      - alert: OkoControllerDown
        expr: up{job="oko"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Its switches keep their rules."
      - alert: OkoSwitchGone
        expr: max by (switch) (oko_alarm{kind="switch-gone"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.switch }} is connected to no node. If that is for good, run oko:forget-switch."
      - alert: OkoPortDown
        expr: max by (switch, port) (oko_alarm{kind="port-down"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "The port {{ $labels.port }} of {{ $labels.switch }} is down."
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
        expr: >-
          max by (switch) (oko_alarm{kind="firewall-table-full"}) > 0
          or max by (switch) (min_over_time(oko_firewall_connections[90s]) / oko_firewall_table_capacity) > 0.9
        labels: {severity: critical}
        annotations:
          summary: "The connection table of {{ $labels.switch }} is full or nearly so."
      - alert: OkoFirewallAddressLimit
        expr: max by (switch, zone) (oko_alarm{kind="firewall-address-limit"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "An address holds its whole share of the table of {{ $labels.switch }}. firewall:denials names it."
      - alert: OkoFirewallOneWayTraffic
        expr: max by (switch, zone) (oko_alarm{kind="firewall-one-way-traffic"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} sees only one direction of some TCP connections, and denies them."
      - alert: OkoFirewallFragmentFlood
        expr: max by (switch, zone) (oko_alarm{kind="firewall-fragment-flood"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "A flood of first fragments crowds the fragment table of {{ $labels.switch }}."
      - alert: OkoDapperTableFull
        expr: rate(oko_dapper_untracked_packets_total[5m]) > 0 or rate(oko_dapper_table_overflows_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Dapper on {{ $labels.instance }} has no room for some connections."
      - alert: OkoDeploymentFailed
        expr: >-
          max by (deployment) (oko_alarm{kind="deployment-failed"}) > 0
          or (max(oko_deployments{status="failed"}) > 0 unless on () oko_alarm{kind="deployment-failed"} > 0)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A deployment has failed. oko:deployments says where and why."
      - alert: OkoTenantFailed
        expr: max by (switch, tenant) (oko_alarm{kind="tenant-failed"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} refuses a change of tenant {{ $labels.tenant }}. tenants:usage says why."
      - alert: OkoStageFailed
        expr: max by (switch, stage) (oko_alarm{kind="stage-failed"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} stage of {{ $labels.switch }} has failed. oko:alarms says why."
      - alert: OkoStageShut
        expr: max by (switch, stage) (oko_alarm{kind="stage-shut"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.switch }} drops all traffic of its {{ $labels.stage }} stage, which has no rules yet."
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
        expr: >-
          max by (stage) (oko_alarm{kind="stage-bypassed"}) > 0
          or max by (stage) (oko_stage_bypassed) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} stage has been bypassed for an hour."
      - alert: OkoUnderAttack
        expr: max by (service, vector) (oko_alarm{kind="attack"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is under a {{ $labels.vector }} flood."
      - alert: OkoRollbackFailed
        expr: max by (policy) (oko_alarm{kind="rollback-failed"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "The unconfirmed commit of the policy {{ $labels.policy }} is still in force."
      - alert: OkoConfigRollbackFailed
        expr: max(oko_alarm{kind="config-rollback-failed"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "An apply that was not confirmed is still in force."
      - alert: OkoFeedFailing
        expr: max by (set) (oko_alarm{kind="feed-failing"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "The feed of the set {{ $labels.set }} is not taken. The set keeps its last good contents."
      - alert: OkoSetMissing
        expr: max by (set) (oko_alarm{kind="set-missing"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "The config needs the set {{ $labels.set }}, which is not there."
      - alert: OkoDiskFull
        expr: max by (node) (oko_alarm{kind="disk-full"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "The disk of the controller {{ $labels.node }} is full, and it takes only small changes."
      - alert: OkoSinkFailing
        expr: increase(oko_sink_lost_events_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Events of {{ $labels.instance }} did not reach the sink {{ $labels.sink }}. oko:sinks says why."
