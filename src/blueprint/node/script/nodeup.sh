systemd-machine-id-setup || echo "kops: could not set up the machine id" >&2

case "$(uname -m)" in
  x86_64) urls=$NODEUP_URL_AMD64 digest=$NODEUP_HASH_AMD64 ;;
  aarch64) urls=$NODEUP_URL_ARM64 digest=$NODEUP_HASH_ARM64 ;;
  *) echo "kops: there is no nodeup for $(uname -m)" >&2; exit 1 ;;
esac
IFS=, read -r -a mirrors <<< "$urls"

have_nodeup() {
  [[ -f bin/nodeup && "$(sha256sum < bin/nodeup)" == "$digest "* ]]
}

# The network may come up after the machine does, so this never gives up.
until have_nodeup; do
  for url in "${mirrors[@]}"; do
    echo "kops: downloading $url"
    curl -fsSL --compressed --connect-timeout 20 --speed-time 60 --retry 3 -o bin/nodeup "$url" ||
      wget -nv --timeout=60 --tries=3 -O bin/nodeup "$url" || true
    if have_nodeup; then break 2; fi
  done
  echo "kops: no mirror gave a nodeup with the SHA-256 $digest; trying again" >&2
  sleep 30
done

chmod +x bin/nodeup
cd bin
./nodeup --install-systemd-unit --conf=/opt/kops/conf/kube_env.yaml --v=8
