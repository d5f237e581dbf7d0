oko-firewall:firewall:
  policy:
    - name: edge
      switch: ['*']
      default-action: drop
      address-set:
        - name: administrators
          prefix:
            - 198.51.100.0/28
            - 2001:db8:2::/64
      aces:
        ace:
          - name: ssh
            matches:
              source-set: administrators
              tcp: {destination-port: {port: 22}}
            actions: {forwarding: accept}
          - name: https
            matches:
              tcp: {destination-port: {port: 443}}
            actions: {forwarding: accept}
