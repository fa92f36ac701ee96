# The files of the emulated node, by path. Every .service file is started at boot.
# The node has no default route and no name server. 10.0.2.2 is qemu's name for the lab's loopback.
etc/hostname: node-1
etc/resolv.conf: nameserver 127.0.0.1
etc/fstab: /dev/vda / ext4 defaults 0 0
etc/hosts: |
  127.0.0.1 localhost node-1
  10.0.2.2 api.test registry.test tls.test
etc/systemd/system/address.service: |
  [Unit]
  Before=containerd.service kubelet.service
  [Service]
  Type=oneshot
  ExecStart=/bin/sh -c "until ip link set eth0 up; do sleep 1; done; ip address add 10.0.2.15/24 dev eth0"
etc/systemd/system/lab-shell.service: |
  [Unit]
  DefaultDependencies=no
  [Service]
  ExecStart=/bin/sh
  Restart=always
  OOMScoreAdjust=-1000
  StandardInput=tty
  StandardOutput=tty
  TTYPath=/dev/ttyS1
etc/systemd/system/kubelet.service: |
  [Unit]
  After=containerd.service systemd-logind.service
  [Service]
  ExecStart=/usr/local/bin/kubelet --config=/etc/kubelet.yaml --kubeconfig=/etc/kubeconfig --node-ip=10.0.2.15
  Restart=always
  RestartSec=3
etc/kubeconfig: |
  apiVersion: v1
  kind: Config
  current-context: lab
  contexts: [{name: lab, context: {cluster: lab, user: lab}}]
  clusters: [{name: lab, cluster: {server: "https://api.test:6443", insecure-skip-tls-verify: true}}]
  users: [{name: lab, user: {token: lab}}]
etc/kubelet.yaml: |
  apiVersion: kubelet.config.k8s.io/v1beta1
  kind: KubeletConfiguration
  address: 10.0.2.15
  authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
  authorization: {mode: AlwaysAllow}
  cgroupDriver: systemd
  clusterDNS: [127.0.0.1]
  containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
  evictionHard: {memory.available: 400Mi, nodefs.available: 10%}
  evictionPressureTransitionPeriod: 30s
  imageGCHighThresholdPercent: 100
  makeIPTablesUtilChains: false
  runtimeRequestTimeout: 10m
  serializeImagePulls: false
  shutdownGracePeriod: 60s
etc/containerd/config.toml: |
  version = 2
  [plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "registry.test:5000/pause:1"
  cni.bin_dir = "/usr/lib/cni"
  registry.config_path = "/etc/containerd/hosts"
  [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options.SystemdCgroup = true
etc/containerd/hosts/registry.test:5000/hosts.toml: |
  server = "http://registry.test:5000"
  [host]
etc/containerd/hosts/registry.test:5001/hosts.toml: |
  server = "http://registry.test:5001"
  [host]
etc/cni/net.d/10-lab.conflist: |
  {"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}
