oko:config:
  program:
    - name: short-frames
      version: 1
      source: {$file: files/program/short-frames-1.c}
  deployment:
    - name: short-dns
      program: short-frames
      version: 1
      rule:
        - name: dns
          match:
            udp-destination-port: 53
          action:
            - order: 0
              drop-action: {}
