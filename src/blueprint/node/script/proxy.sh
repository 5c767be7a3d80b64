# Services, logins and package managers all go through the proxy.
mkdir -p /etc/systemd/system.conf.d
{
  echo '[Manager]'
  for name in http_proxy https_proxy no_proxy NO_PROXY; do
    printf '%s=%s\n' "$name" "${!name}" >> /etc/environment
    printf 'DefaultEnvironment="%s=%s"\n' "$name" "$(sed 's/["\\]/\\&/g; s/%/%%/g' <<< "${!name}")"
  done
} > /etc/systemd/system.conf.d/kops-proxy.conf
if [[ -d /etc/apt/apt.conf.d ]]; then
  printf 'Acquire::http::Proxy "%s";\n' "$http_proxy" > /etc/apt/apt.conf.d/30proxy
elif [[ -f /etc/yum.conf ]]; then
  printf 'proxy=%s\n' "$http_proxy" >> /etc/yum.conf
fi
systemctl daemon-reexec
