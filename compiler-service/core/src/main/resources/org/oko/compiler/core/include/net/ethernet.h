/* The Ethernet header, under its BSD and its Linux names. */
#pragma once

#include <sys/types.h>

#define ETH_ALEN 6
#define ETH_HLEN 14
#define ETHER_ADDR_LEN ETH_ALEN
#define ETHER_HDR_LEN ETH_HLEN

#define ETH_P_IP 0x0800
#define ETH_P_ARP 0x0806
#define ETH_P_8021Q 0x8100
#define ETH_P_IPV6 0x86dd
#define ETH_P_8021AD 0x88a8
#define ETHERTYPE_IP ETH_P_IP
#define ETHERTYPE_ARP ETH_P_ARP
#define ETHERTYPE_VLAN ETH_P_8021Q
#define ETHERTYPE_IPV6 ETH_P_IPV6

struct ether_addr { uint8_t ether_addr_octet[ETH_ALEN]; };
struct ether_header { uint8_t ether_dhost[ETH_ALEN], ether_shost[ETH_ALEN]; uint16_t ether_type; };
struct ethhdr { uint8_t h_dest[ETH_ALEN], h_source[ETH_ALEN]; uint16_t h_proto; };
