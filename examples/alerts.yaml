# Prometheus alerts for Tallyhouse, scraped with the admin key under the job name "tallyhouse". Every API process gives
# the same figures for tables, jobs and the queue, so the rules take the largest and never the sum.
groups:
  - name: tallyhouse
    rules:
      - alert: TallyhouseDown
        expr: absent(up{job="tallyhouse"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No API process answers, or none can reach Redis and storage.

      - alert: TallyhouseNoWorkers
        expr: max(tallyhouse_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running, so nothing loads.

      - alert: TallyhouseTableFailing
        expr: max by (project, table) (tallyhouse_table_health{status="error"}) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The latest job on {{ $labels.project }}/{{ $labels.table }} has failed."

      - alert: TallyhouseStreamBlocked
        expr: max by (project, table) (tallyhouse_stream_blocked) == 1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "The stream into {{ $labels.project }}/{{ $labels.table }} waits for something that is away."

      - alert: TallyhouseStreamBehind
        expr: sum by (project, table) (max without (instance) (tallyhouse_stream_lag_records)) > 1000000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The stream into {{ $labels.project }}/{{ $labels.table }} is {{ $value | humanize }} records behind."

      - alert: TallyhouseManyRejects
        expr: |
          max by (project, table) (increase(tallyhouse_table_records_total{outcome="rejected"}[30m]))
            / sum by (project, table) (max without (instance) (increase(tallyhouse_table_records_total[30m])))
            > 0.05
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the records for {{ $labels.project }}/{{ $labels.table }} are rejected."

      - alert: TallyhouseRejectsLeftOpen
        expr: max by (project, table) (tallyhouse_table_open_rejects) > 0
        for: 3d
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.table }} has rejects to replay or dismiss."

      # Narrow this one to the tables that are loaded every day.
      - alert: TallyhouseTableStale
        expr: time() - max by (project, table) (tallyhouse_table_last_commit_timestamp_seconds) > 26 * 3600
        labels: { severity: info }
        annotations:
          summary: "Nothing has loaded into {{ $labels.project }}/{{ $labels.table }} for more than a day."

      - alert: TallyhouseQueueBacklog
        expr: max(tallyhouse_queue_steps{state="waiting"}) > 100
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Jobs come faster than the workers finish them.

      - alert: TallyhouseServerErrors
        expr: sum(rate(tallyhouse_http_request_duration_seconds_count{status=~"5.."}[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The API answers with 500 or 503.
