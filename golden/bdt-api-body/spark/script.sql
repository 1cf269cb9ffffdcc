-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Latest_Dedup` as
select
  *,
  row_number() over ordered as `Dedup_Rank`
from `Gifts`
window ordered as (partition by `Donor_c` order by `Id_c` desc);

create or replace temporary view `Latest_Dedup_2` as
select *
from `Latest_Dedup`
where `Dedup_Rank` = 1;

create or replace temporary view `Donors` as
select
  `Id__c` as `Id_c`,
  `Name__c` as `Name_c`,
  `Parent__c` as `Parent_c`,
  `Score__c` as `Score_c`
from `Donor__dll`;

create or replace temporary view `Tree` as
select string(`Id_c`) as id, array_compact(array(min(string(`Parent_c`)))) as up
from `Donors`
where string(`Id_c`) is not null
group by 1;

create or replace temporary view `Tree_2` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree` a
left join `Tree` b on b.id = try_element_at(a.up, -1);
cache table `Tree_2`;

create or replace temporary view `Tree_3` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_2` a
left join `Tree_2` b on b.id = try_element_at(a.up, -1);
cache table `Tree_3`;

create or replace temporary view `Tree_4` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_3` a
left join `Tree_3` b on b.id = try_element_at(a.up, -1);
cache table `Tree_4`;

create or replace temporary view `Tree_5` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_4` a
left join `Tree_4` b on b.id = try_element_at(a.up, -1);
cache table `Tree_5`;

create or replace temporary view `Tree_6` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_5` a
left join `Tree_5` b on b.id = try_element_at(a.up, -1);
cache table `Tree_6`;

create or replace temporary view `Tree_7` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_6` a
left join `Tree_6` b on b.id = try_element_at(a.up, -1);
cache table `Tree_7`;

create or replace temporary view `Tree_8` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_7` a
left join `Tree_7` b on b.id = try_element_at(a.up, -1);
cache table `Tree_8`;

create or replace temporary view `Tree_9` as
select r.*, array_distinct(concat(array_compact(array(string(r.`Id_c`), string(r.`Parent_c`))), if(size(c.up) >= 128, raise_error('a hierarchy is more than 128 levels deep'), coalesce(c.up, array())))) as `_lineage`
from `Donors` r
left join `Tree_8` c on c.id = string(r.`Parent_c`);

create or replace temporary view `Tree_10` as
select
  r.`Id_c`,
  r.`Name_c`,
  r.`Parent_c`,
  r.`Score_c`,
  case when string(r.`Id_c`) is not null and size(r.`_lineage`) > 0 then concat('\\', array_join(r.`_lineage`, '\\')) end as `Path`
from `Tree_9` r;

create or replace temporary view `Latest__dll` as
select
  `Donor_c` as `Donor__c`,
  `Id_c` as `Id__c`,
  `Amount_c` as `Amount__c`
from `Latest_Dedup_2`;

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Path` as `Path__c`
from `Tree_10`;
