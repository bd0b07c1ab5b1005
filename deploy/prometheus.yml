# For a Prometheus on the network crosslens_default. Docker's DNS gives the address of every replica of a service.
global:
  scrape_interval: 15s

scrape_configs:
  - job_name: crosslens
    dns_sd_configs:
      - names: [gateway, index, intake, image, text, encoding, ranking]
        type: A
        port: 9464
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: job
