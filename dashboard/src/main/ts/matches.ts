import type { Matches, Ports, Side } from './api/firewall';

const OPERATORS = { eq: '', neq: '≠ ', lte: '≤ ', gte: '≥ ' };

const phrase = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ');
const named = (name: string, value: string | number | undefined) => value !== undefined && `${name} ${value}`;

function ports(given: Ports = {}): string | false {
  return given.port === undefined
    ? given['lower-port'] !== undefined && `port ${given['lower-port']}–${given['upper-port']}`
    : `port ${OPERATORS[given.operator ?? 'eq']}${given.port}`;
}

/** A firewall rule's conditions in words, such as "TCP to 10.0.0.0/24 port 80". */
export function inWords(matches: Matches = {}): string {
  const { ipv4, ipv6, tcp, udp, icmp } = matches;
  const network = (side: Side) => ipv4?.[`${side}-ipv4-network`] ?? ipv6?.[`${side}-ipv6-network`];
  const end = (word: string, side: Side) => named(word,
    phrase(network(side), named('set', matches[`${side}-set`]), ports((tcp ?? udp)?.[`${side}-port`])) || undefined);
  return phrase(
    !network('source') && !network('destination') && (ipv4 ? 'IPv4' : ipv6 && 'IPv6'),
    named('protocol', (ipv4 ?? ipv6)?.protocol),
    tcp && 'TCP', udp && 'UDP', icmp && phrase('ICMP', named('type', icmp.type), named('code', icmp.code)),
    end('from', 'source'), end('to', 'destination'),
    named('in zone', matches.zone), named('entering by port', matches['ingress-port']),
  ) || 'Everything';
}
